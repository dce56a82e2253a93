"""Waves: circles that spread from the shooter at bullet speed, and so try every aim at once.

A direction on a wave is a guess factor: 0 points at the enemy as the wave left, +1 as far as it
could run the way it was going around the shooter, and -1 as far as it could run the other way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import atan2, hypot, remainder, tau
from typing import Generic, TypeVar

from bnnbot.host.game.scene import Arena, Scene

HALF_TARGET = 22.0
"""Half of a robot's width in pixels, averaged over the directions it can be seen from."""

Note = TypeVar("Note")


@dataclass(slots=True)
class Wave:
    """A wave in flight. Once it has landed, `factor` and `half_width` say where."""

    x: float
    y: float
    speed: float
    start: int
    """The tick whose position it leaves from."""
    bearing: float
    escape: float
    """The angle from guess factor 0 to +1: negative if the enemy was going anticlockwise."""
    half_width: float
    """Half of the enemy's width in guess factors: as seen at launch, then as it landed."""
    factor: float = 0.0
    real: bool = False
    """Whether a real bullet rides on it."""

    def angle(self, factor: float) -> float:
        """The absolute direction of a guess factor."""
        return (self.bearing + factor * self.escape) % tau


class Waves(Generic[Note]):
    """The waves in flight, oldest first, each with whatever its gun noted at launch."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.round = -1
        self.flying: list[tuple[Wave, Note]] = []

    def __iter__(self) -> Iterator[Wave]:
        return (wave for wave, _ in self.flying)

    def launch(self, wave: Wave, note: Note) -> None:
        """Send a wave on its way."""
        self.flying.append((wave, note))

    def land(self, scene: Scene) -> list[tuple[Wave, Note]]:
        """Move on to `scene`, and return the waves that have just passed the enemy.

        Waves are lost when the round ends or the enemy is disabled: they would teach nothing.
        """
        enemy, tick = scene.enemy, scene.tick
        if scene.round != self.round or enemy.energy <= 0:
            self.round = scene.round
            self.flying = []
        landed, flying = [], []
        for entry in self.flying:
            wave = entry[0]
            if scene.fire_power and wave.start == tick - 1:
                wave.real = True
            east, north = enemy.x - wave.x, enemy.y - wave.y
            distance = hypot(east, north)
            if (tick - wave.start + 1) * wave.speed < distance:
                flying.append(entry)
                continue
            wave.factor = remainder(atan2(east, north) - wave.bearing, tau) / wave.escape
            wave.half_width = atan2(HALF_TARGET, distance) / abs(wave.escape)
            landed.append(entry)
        self.flying = flying
        return landed
