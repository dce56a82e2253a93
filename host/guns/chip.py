"""The gun that the chip aims. The host's part is geometry: frames and misses in, an angle out."""

from bisect import bisect
from dataclasses import asdict, astuple
from itertools import pairwise
from math import floor, sqrt, tau
from typing import Any, Protocol

from bnnbot.golden.network import Network
from bnnbot.golden.tick import HALF_WIDTHS, MOST_LANDINGS, Landing, Tick
from bnnbot.host.game.scene import Arena, Scene, Shot
from bnnbot.host.guns.features import Motion
from bnnbot.host.guns.frame import Encoder, frame_code
from bnnbot.host.guns.wave import Wave, Waves, starts_round

_WIDTH_EDGES = [sqrt(below * above) for below, above in pairwise(HALF_WIDTHS)]


class Learner(Protocol):
    """A chip, or a model of one."""

    @property
    def network(self) -> Network:
        """The network that it runs."""

    def tick(self, tick: Tick) -> int:
        """Aim at a frame, then learn from the landings."""


class ChipGun:
    """Launches a wave on every tick, and tells the chip by how much each one missed."""

    def __init__(self, chip: Learner, arena: Arena) -> None:
        self.chip = chip
        self.waves: Waves[tuple[int, int]] = Waves(arena)
        """The waves in flight, each noted with the chip's tick and the bin that it chose."""
        self._motion = Motion(arena)
        self._encoder = Encoder(frame_code(chip.network))
        self._bins = chip.network.aims
        self._oldest = chip.network.oldest
        self._ticks = 0

    def aim(self, scene: Scene, shot: Shot) -> float:
        """Learn what `scene` reveals, and return the direction in which to send `shot`."""
        fresh = starts_round(scene, self.waves.round, self.waves.tick)
        landings = [
            self._landing(wave, self._ticks - launched, chosen)
            for wave, (launched, chosen) in self.waves.land(scene)
            if self._ticks - launched <= self._oldest
        ]
        wave, features = self._motion.observe(scene, shot)
        frame = self._encoder.encode(features)
        chosen = self.chip.tick(
            Tick(frame, tuple(landings[:MOST_LANDINGS]), self._width_code(wave), fresh)
        )
        self.waves.launch(wave, (self._ticks, chosen))
        self._ticks += 1
        if scene.enemy.energy <= 0:
            return wave.bearing % tau
        return wave.angle((2 * chosen + 1) / self._bins - 1)

    def memory(self) -> dict[str, Any]:
        """All that the host remembers of the battle, fit for JSON."""
        motion = asdict(self._motion)
        del motion["arena"]
        waves = [(astuple(wave), note) for wave, note in self.waves.flying]
        return {"ticks": self._ticks, "motion": motion, "waves": waves}

    def recall(self, memory: dict[str, Any]) -> None:
        """Carry on from where `memory` was taken."""
        self._ticks = memory["ticks"]
        self._motion = Motion(self._motion.arena, **memory["motion"])
        self.waves.round, self.waves.tick = self._motion.round, self._motion.tick
        self.waves.flying = [(Wave(*wave), tuple(note)) for wave, note in memory["waves"]]

    def _landing(self, wave: Wave, age: int, chosen: int) -> Landing:
        half_bin = min(max(floor((wave.factor + 1) * self._bins), 0), 2 * self._bins - 1)
        return Landing(age, half_bin - 2 * chosen, self._width_code(wave), wave.real)

    def _width_code(self, wave: Wave) -> int:
        return bisect(_WIDTH_EDGES, wave.half_width * self._bins / 2)
