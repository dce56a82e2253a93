"""One tick of a duel as a gun sees it, in classic Robocode's conventions.

Distances are pixels from the field's south-west corner. Angles are radians, 0 north, clockwise.
"""

from typing import NamedTuple, Protocol


class Arena(NamedTuple):
    """The field, and which game's physics hold on it."""

    width: float = 800.0
    height: float = 600.0
    royale: bool = False
    """Tank Royale: round robots, hit after they move. Classic: square ones, hit before."""


class Robot(NamedTuple):
    """A robot at the end of a tick."""

    x: float
    y: float
    heading: float
    velocity: float
    energy: float


class Scene(NamedTuple):
    """The end of a tick on which both robots live and the enemy was scanned."""

    round: int
    tick: int
    me: Robot
    enemy: Robot
    fire_power: float
    """Above 0 if a real bullet left on this tick, from the previous tick's position."""


class Shot(NamedTuple):
    """The bullet that a gun is asked to aim."""

    x: float
    y: float
    power: float
    delay: int = 0
    """Ticks between the scene and the position that it leaves from: 0 in replay, 1 live."""


class Gun(Protocol):
    """Anything that aims. It sees every scene once, in order, and nothing else."""

    def aim(self, scene: Scene, shot: Shot) -> float:
        """Learn what `scene` reveals, and return the direction in which to send `shot`."""
