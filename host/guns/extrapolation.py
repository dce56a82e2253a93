"""Targeting that learns nothing: it assumes that the enemy carries on as it is."""

from cmath import phase, rect
from math import copysign, radians

from bnnbot.host.game.physics import HALF_ROBOT
from bnnbot.host.game.scene import Arena, Scene
from bnnbot.host.guns.features import Features
from bnnbot.host.guns.wave import Wave


class HeadOn:
    """Fires at where the enemy is."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def learn(self, wave: Wave, features: Features) -> None:
        """Learn nothing."""

    def choose(self, scene: Scene, wave: Wave, features: Features) -> float:
        """The direction in which to fire."""
        return wave.bearing


class Linear(HeadOn):
    """Fires at where the enemy will be if it keeps its velocity until a wall stops it."""

    def choose(self, scene: Scene, wave: Wave, features: Features) -> float:
        """The direction in which to fire."""
        # With north real and east imaginary, a number's phase is its compass direction.
        enemy, origin = scene.enemy, complex(wave.y, wave.x)
        place, step = complex(enemy.y, enemy.x), rect(enemy.velocity, enemy.heading)
        spin = rect(1, self._turn(wave, features))
        low = HALF_ROBOT - 0.01
        north, east = self._arena.height - low, self._arena.width - low
        radius = (scene.tick - wave.start + 1) * wave.speed
        while radius < abs(place - origin):
            step *= spin
            ahead = place + step
            if not (low <= ahead.real <= north and low <= ahead.imag <= east):
                break
            place, radius = ahead, radius + wave.speed
        return phase(place - origin)

    def _turn(self, wave: Wave, features: Features) -> float:
        return 0.0


class Circular(Linear):
    """As linear, but the enemy also keeps its rate of turn."""

    def _turn(self, wave: Wave, features: Features) -> float:
        return radians(features.turn) * copysign(1, wave.escape)
