"""The five classic software guns that the chip is measured against."""

from collections.abc import Callable, Sequence
from typing import Protocol

from bnnbot.host.game.scene import Arena, Scene, Shot
from bnnbot.host.guns.extrapolation import Circular, HeadOn, Linear
from bnnbot.host.guns.features import Features, Motion
from bnnbot.host.guns.guess_factor import GuessFactor
from bnnbot.host.guns.knn import NearestNeighbours
from bnnbot.host.guns.wave import Wave, Waves


class Targeting(Protocol):
    """A way of choosing a direction on a wave."""

    def learn(self, wave: Wave, features: Features) -> None:
        """Take note of a wave that has landed, and of the features that it left with."""

    def choose(self, scene: Scene, wave: Wave, features: Features) -> float:
        """The absolute direction in which to fire along a new wave."""


TARGETING: dict[str, Callable[[Arena], Targeting]] = {
    "head-on": HeadOn,
    "linear": Linear,
    "circular": Circular,
    "guess-factor": GuessFactor,
    "knn": NearestNeighbours,
}


class Battery:
    """Several ways of targeting that share one set of waves."""

    def __init__(self, names: Sequence[str], arena: Arena) -> None:
        self.methods = [TARGETING[name](arena) for name in names]
        self._motion = Motion(arena)
        self.waves: Waves[Features] = Waves(arena)

    def watch(self, scene: Scene, shot: Shot) -> tuple[Wave, Features]:
        """Learn from the waves that land on `scene`, and launch the next."""
        for wave, features in self.waves.land(scene):
            for method in self.methods:
                method.learn(wave, features)
        wave, features = self._motion.observe(scene, shot)
        self.waves.launch(wave, features)
        return wave, features

    def aim(self, scene: Scene, shot: Shot) -> list[float]:
        """Watch, and return each method's aim."""
        wave, features = self.watch(scene, shot)
        if scene.enemy.energy <= 0:
            return [wave.bearing] * len(self.methods)
        return [method.choose(scene, wave, features) for method in self.methods]


class SoftwareGun:
    """One way of targeting, as a `Gun`."""

    def __init__(self, name: str, arena: Arena) -> None:
        self._battery = Battery([name], arena)
        self.waves = self._battery.waves

    def aim(self, scene: Scene, shot: Shot) -> float:
        """Learn what `scene` reveals, and return the direction in which to send `shot`."""
        return self._battery.aim(scene, shot)[0]
