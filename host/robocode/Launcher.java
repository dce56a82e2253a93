package bnnbot.engine;

import robocode.BattleResults;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RandomFactory;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.BattleCompletedEvent;
import robocode.control.events.BattleFinishedEvent;
import robocode.control.events.RoundEndedEvent;
import robocode.control.events.TurnEndedEvent;
import robocode.control.snapshot.BulletState;
import robocode.control.snapshot.IBulletSnapshot;
import robocode.control.snapshot.RobotState;

import java.awt.GraphicsEnvironment;
import java.awt.Toolkit;
import java.io.File;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Runs one battle in the current folder. Arguments: opponent, rounds, width, height, seed. */
public final class Launcher extends BattleAdaptor {
    private static final int US = 0;
    private static final int THEM = 1;

    private final Set<Integer> fired = new HashSet<>();
    private final Set<Integer> struck = new HashSet<>();
    private int shots;
    private int hits;
    private int wallHits;

    public static void main(String[] args) throws Exception {
        // Robots may use these two streams, so the link must not.
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);
        ProcessHandle.current().parent()
                .ifPresent(python -> python.onExit().thenRun(Launcher::quit));
        Link.bridgeFolder = new File("bridge").getCanonicalFile().toURI().toURL();
        try {
            boolean gui = !GraphicsEnvironment.isHeadless();
            Toolkit.getDefaultToolkit(); // Unlike Robocode, it names a display that is missing.
            Random mathRandom = mathRandom();
            RobocodeEngine engine = new RobocodeEngine(new File(".").getCanonicalFile());
            RobotSpecification[] known = engine.getLocalRepository();
            RobotSpecification[] robots = {find(known, "bnnbot.BNNBot"), find(known, args[0])};
            var field = new BattlefieldSpecification(
                    Integer.parseInt(args[2]), Integer.parseInt(args[3]));
            engine.addBattleListener(new LockStep());
            engine.addBattleListener(new Launcher());
            if (gui) {
                engine.setVisible(true);
            }
            RandomFactory.getRandom().setSeed(Long.parseLong(args[4]));
            mathRandom.setSeed(~Long.parseLong(args[4]));
            int rounds = Integer.parseInt(args[1]);
            engine.runBattle(new BattleSpecification(rounds, field, robots), true);
        } catch (Throwable error) {
            Link.send("error", error.getMessage() == null ? error : error.getMessage().strip());
        }
        quit();
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        if (Link.closed) {
            quit();
        }
        RobotState state = event.getTurnSnapshot().getRobots()[US].getState();
        wallHits += state == RobotState.HIT_WALL ? 1 : 0;
        for (IBulletSnapshot bullet : event.getTurnSnapshot().getBullets()) {
            if (bullet.getOwnerIndex() == US && !bullet.isExplosion()) {
                shots += fired.add(bullet.getBulletId()) ? 1 : 0;
                boolean hit = bullet.getState() == BulletState.HIT_VICTIM;
                hits += hit && struck.add(bullet.getBulletId()) ? 1 : 0;
            }
        }
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        fired.clear();
        struck.clear();
        Link.send("round", shots, hits);
    }

    @Override
    public void onBattleFinished(BattleFinishedEvent event) {
        if (event.isAborted()) {
            Link.send("error", "the battle was stopped before its end");
        }
    }

    @Override
    public void onBattleCompleted(BattleCompletedEvent event) {
        BattleResults[] results = event.getIndexedResults();
        Link.send("result", shots, hits, Link.skippedTurns, wallHits, results[US].getBulletDamage(),
                results[US].getFirsts(), results[US].getScore(), results[THEM].getScore());
    }

    /** The one robot of this name. Without a version, there must be only one version. */
    private static RobotSpecification find(RobotSpecification[] known, String name) {
        List<RobotSpecification> versions = Arrays.stream(known)
                .filter(robot -> name.split(" ")[0].equals(robot.getClassName())).toList();
        List<RobotSpecification> matches = versions.stream()
                .filter(robot -> !name.contains(" ") || name.endsWith(" " + robot.getVersion()))
                .toList();
        if (matches.size() == 1) {
            return matches.get(0);
        }
        throw new IllegalArgumentException(versions.isEmpty()
                ? name + " is not a robot that Robocode can load"
                : "name one version of the opponent: " + versions.stream()
                        .map(robot -> "'" + robot.getClassName() + " " + robot.getVersion() + "'")
                        .toList());
    }

    /** The generator behind Math.random(), which Robocode's own seed does not reach. */
    private static Random mathRandom() throws ReflectiveOperationException {
        Field field = Class.forName("java.lang.Math$RandomNumberGeneratorHolder")
                .getDeclaredField("randomNumberGenerator");
        field.setAccessible(true);
        return (Random) field.get(null);
    }

    private static void quit() {
        Runtime.getRuntime().halt(0);
    }
}
