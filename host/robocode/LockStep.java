package bnnbot.engine;

import robocode.control.events.BattleAdaptor;
import robocode.control.events.RoundStartedEvent;
import robocode.control.events.TurnEndedEvent;
import robocode.control.snapshot.IRobotSnapshot;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds each turn until both robots have finished thinking, so that none is skipped.
 *
 * <p>A large CPU constant would do the same, but it also lengthens a wait at the start of each
 * round whose wake-up the engine often misses, which then costs ten seconds.
 */
final class LockStep extends BattleAdaptor {
    private static final long OPPONENT_PATIENCE_NANOS = 5_000_000_000L;

    private final List<Thread> threads = new ArrayList<>();
    private String ourName;

    @Override
    public void onRoundStarted(RoundStartedEvent event) {
        IRobotSnapshot[] robots = event.getStartSnapshot().getRobots();
        ourName = robots[0].getName();
        threads.clear();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals(ourName) || thread.getName().equals(robots[1].getName())) {
                threads.add(thread);
            }
        }
        threads.removeIf(this::hangs);
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        threads.removeIf(this::hangs);
    }

    /** Waits for a robot. Ours may take any time; a hung opponent is left to the engine. */
    private boolean hangs(Thread robot) {
        long start = System.nanoTime();
        while (isThinking(robot.getState())) {
            boolean overdue = System.nanoTime() - start > OPPONENT_PATIENCE_NANOS;
            if (overdue && !robot.getName().equals(ourName)) {
                return true;
            }
            LockSupport.parkNanos(100_000);
        }
        return false;
    }

    private static boolean isThinking(Thread.State state) {
        return state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED;
    }
}
