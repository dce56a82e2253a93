"""Waves: circles that spread from the shooter at bullet speed, and so try every aim at once.

A direction on a wave is a guess factor: 0 is near the enemy as the wave left, +1 as far as it
could run the way it was going around the shooter, and -1 as far as it could run the other way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import atan2, hypot, remainder, tau
from typing import Generic, TypeVar

from bnnbot.host.game.physics import TOP_SPEED
from bnnbot.host.game.scene import Arena, Scene

HALF_TARGET = 22.0
"""Half of a robot's width in pixels, averaged over the directions it can be seen from."""

_STALE = 2
"""A wave first seen this many ticks past the enemy landed while the radar had lost it."""

Note = TypeVar("Note")


def starts_round(scene: Scene, last_round: int, last_tick: int) -> bool:
    """Whether `scene` begins a round, or a whole new battle, after the last scene seen."""
    return scene.round != last_round or scene.tick <= last_tick


@dataclass(slots=True, eq=False)
class Wave:
    """A wave in flight. Once it has landed, `factor` and `half_width` say where."""

    x: float
    y: float
    speed: float
    start: int
    """The tick whose position it leaves from."""
    bearing: float
    escape: float
    """The open-field escape angle: negative if the enemy was going anticlockwise."""
    centre: float
    """The angle from the bearing to guess factor 0, in escape angles."""
    ahead: float
    """The same from guess factor 0 to +1."""
    behind: float
    """The same from guess factor -1 to 0."""
    half_width: float
    """Half of the enemy's width in guess factors: as seen at launch, then as it landed."""
    factor: float = 0.0
    real: bool = False
    """Whether a real bullet rides on it."""
    due: int = 0
    """It cannot land before this tick, even if the enemy runs straight at it."""

    def angle(self, factor: float) -> float:
        """The absolute direction of a guess factor."""
        offset = self.centre + factor * (self.ahead if factor > 0 else self.behind)
        return (self.bearing + offset * self.escape) % tau

    def arrive(self, east: float, north: float) -> None:
        """Record where the enemy stood, from the wave's origin, as the wave passed it."""
        offset = remainder(atan2(east, north) - self.bearing, tau) / self.escape - self.centre
        span = self.ahead if offset > 0 else self.behind
        self.factor = offset / span
        self.half_width = atan2(HALF_TARGET, hypot(east, north)) / abs(self.escape * span)


class Waves(Generic[Note]):
    """The waves in flight, oldest first, each with whatever its gun noted at launch."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.round, self.tick = -1, 0
        self.flying: list[tuple[Wave, Note]] = []

    def __iter__(self) -> Iterator[Wave]:
        return (wave for wave, _ in self.flying)

    def launch(self, wave: Wave, note: Note) -> None:
        """Send a wave on its way."""
        self.flying.append((wave, note))

    def land(self, scene: Scene) -> list[tuple[Wave, Note]]:
        """Move on to `scene`, and return the waves that have just passed the enemy.

        Waves are lost when the round ends and when they land unseen. So they are once either robot
        is disabled: an enemy that cannot move, or need not dodge, shows nothing of its habits.
        """
        enemy, tick = scene.enemy, scene.tick
        if starts_round(scene, self.round, self.tick) or enemy.energy <= 0 or scene.me.energy <= 0:
            self.flying = []
        self.round, self.tick = scene.round, tick
        if scene.fire_power:
            for wave in self:
                wave.real |= wave.start == tick - 1
        landed = []
        for entry in [entry for entry in self.flying if entry[0].due <= tick]:
            wave = entry[0]
            east, north = enemy.x - wave.x, enemy.y - wave.y
            gap = hypot(east, north) - (tick - wave.start + 1) * wave.speed
            if gap > 0:
                wave.due = tick + int(gap / (wave.speed + TOP_SPEED))
                continue
            self.flying.remove(entry)
            if -gap < _STALE * wave.speed:
                wave.arrive(east, north)
                landed.append(entry)
        return landed
