"""The rules that classic Robocode and Tank Royale share, and the few in which they differ.

In both games, a bullet that leaves the position of tick t meets the enemy's position of tick
t + n while it covers the stretch from n to n + 1 times its speed.
"""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bnnbot.host.game.scene import Arena, Robot

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Amount = TypeVar("Amount", float, Floats)

HALF_ROBOT = 18.0
"""Half the side of a classic robot's upright box, and the radius of a Tank Royale robot."""
TOP_SPEED = 8.0
ACCELERATION = 1.0
BRAKING = 2.0
GUN_TURN = math.radians(20)
RADAR_TURN = math.radians(45)
COOLING_RATE = 0.1
LEAST_POWER = 0.1
MOST_POWER = 3.0


def bullet_speed(power: Amount) -> Amount:
    """Pixels a tick."""
    return 20 - 3 * power


def reload_ticks(power: float, arena: Arena) -> int:
    """Ticks from one shot to the next. A Tank Royale gun does not cool on the tick it fires."""
    return math.ceil((1 + power / 5) / COOLING_RATE - 1e-9) + arena.royale


def body_turn(velocity: float) -> float:
    """The most that a robot can turn in a tick."""
    return math.radians(10 - 0.75 * abs(velocity))


def relative(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def clamp(value: float, limit: float) -> float:
    """The nearest value between -limit and limit."""
    return max(-limit, min(value, limit))


def sightline(origin: Robot, target: Robot) -> tuple[float, float]:
    """The bearing and the distance from one robot to another."""
    east, north = target.x - origin.x, target.y - origin.y
    return math.atan2(east, north), math.hypot(east, north)


def reach(arena: Arena) -> float:
    """The distance from a robot's centre to its furthest point."""
    return HALF_ROBOT if arena.royale else HALF_ROBOT * math.sqrt(2)


def strikes(arena: Arena, x: Floats, y: Floats, angle: Floats, near: Floats, far: Floats) -> Flags:
    """Whether bullets from the origin touch robots at (x, y) between distances `near` and `far`."""
    east, north = np.sin(angle), np.cos(angle)
    along, across = x * east + y * north, x * north - y * east
    if arena.royale:
        return np.asarray(np.hypot(along - along.clip(near, far), across) <= HALF_ROBOT)
    # A segment meets a box unless one of three axes separates them.
    middle, half = (near + far) / 2, (far - near) / 2
    return np.asarray(
        (np.abs(x - middle * east) <= HALF_ROBOT + half * np.abs(east))
        & (np.abs(y - middle * north) <= HALF_ROBOT + half * np.abs(north))
        & (np.abs(across) <= HALF_ROBOT * (np.abs(east) + np.abs(north)))
    )
