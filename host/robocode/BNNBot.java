package bnnbot;

import bnnbot.engine.Link;
import robocode.AdvancedRobot;
import robocode.ScannedRobotEvent;
import robocode.SkippedTurnEvent;

import java.awt.Color;

/** The robot that Robocode sees. It reports each tick to Python and obeys the answer. */
public class BNNBot extends AdvancedRobot {
    private ScannedRobotEvent scan;

    @Override
    public void run() {
        setColors(new Color(0x0072B2), Color.WHITE, new Color(0x56B4E9));
        while (getOthers() > 0) {
            double[] orders = Link.exchange(sight());
            scan = null;
            if (orders[0] > 0) {
                setFire(orders[0]);
            }
            setMaxVelocity(Math.abs(orders[1]));
            setAhead(Math.signum(orders[1]) * 100);
            setTurnRightRadians(orders[2]);
            setTurnGunRightRadians(orders[3]);
            setTurnRadarRightRadians(orders[4]);
            execute();
        }
        setAhead(0);
    }

    @Override
    public void onScannedRobot(ScannedRobotEvent event) {
        scan = event;
    }

    @Override
    public void onSkippedTurn(SkippedTurnEvent event) {
        Link.countSkippedTurn();
    }

    private String sight() {
        String own = Link.words(getRoundNum(), getTime(), getX(), getY(), getHeadingRadians(),
                getVelocity(), getEnergy(), getGunHeadingRadians(), getGunHeat(),
                getRadarHeadingRadians());
        if (scan == null) {
            return own;
        }
        double bearing = getHeadingRadians() + scan.getBearingRadians();
        return Link.words(own, getX() + scan.getDistance() * Math.sin(bearing),
                getY() + scan.getDistance() * Math.cos(bearing), scan.getHeadingRadians(),
                scan.getVelocity(), scan.getEnergy());
    }
}
