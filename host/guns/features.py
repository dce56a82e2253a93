"""What a gun can measure about the enemy's motion. Signed measures are mirrored like the aim."""

from dataclasses import dataclass, field
from math import asin, atan2, cos, degrees, hypot, remainder, sin, tau
from typing import NamedTuple

from bnnbot.host.game.scene import Arena, Scene, Shot
from bnnbot.host.guns.wave import HALF_TARGET, Wave

_HISTORY = 32


class Features(NamedTuple):
    """The enemy's situation as a wave leaves."""

    flight: float
    """Ticks for the bullet to reach where the enemy is now."""
    lateral: float
    """Speed around the shooter."""
    advancing: float
    """Velocity toward the shooter."""
    acceleration: float
    """Change of speed over the last tick."""
    speed: float
    wall_ahead: float
    """Orbit to the wall ahead, in escape angles."""
    wall_behind: float
    since_reversal: float
    """Time since it reversed, in flights."""
    since_slowing: float
    travel_8: float
    """Lateral travel over the last 8 ticks, as a share of the most possible."""
    travel_16: float
    travel_32: float
    turn: float
    """Degrees a tick."""
    since_shot: float
    """Ticks since our last real bullet, modulo the reload time."""


@dataclass
class Motion:
    """Follows the enemy from scene to scene."""

    arena: Arena
    round: int = -1
    tick: int = 0
    heading: float = 0.0
    velocity: float = 0.0
    direction: int = 1
    reversed_at: int = 0
    slowed_at: int = 0
    shot_at: int = 0
    travel: list[float] = field(default_factory=list)

    def observe(self, scene: Scene, shot: Shot) -> tuple[Wave, Features]:
        """Take in the next scene, and return the wave that `shot` rides and its features."""
        enemy, tick = scene.enemy, scene.tick
        if scene.round != self.round:
            self.round, self.tick = scene.round, tick - 1
            self.heading, self.velocity, self.direction = enemy.heading, enemy.velocity, 1
            self.reversed_at = self.slowed_at = self.shot_at = tick
            self.travel = [0.0] * (_HISTORY + 1)
        elapsed = max(1, tick - self.tick)
        east, north = enemy.x - shot.x, enemy.y - shot.y
        distance, bearing = max(1.0, hypot(east, north)), atan2(east, north)
        bullet = 20 - 3 * shot.power
        escape, flight = asin(8 / bullet), distance / bullet
        lateral = enemy.velocity * sin(enemy.heading - bearing)
        if lateral * self.direction < -0.01:
            self.direction, self.reversed_at = -self.direction, tick
        direction, speed = self.direction, abs(enemy.velocity)
        acceleration = (speed - abs(self.velocity)) / elapsed
        if acceleration < -0.01:
            self.slowed_at = tick
        if scene.fire_power:
            self.shot_at = tick
        travel = self.travel
        for _ in range(min(elapsed, _HISTORY)):
            travel.append(travel[-1] + lateral)
            del travel[0]
        features = Features(
            flight,
            abs(lateral),
            -enemy.velocity * cos(enemy.heading - bearing),
            acceleration,
            speed,
            self._orbit_to_wall(shot, distance, bearing, direction) / escape,
            self._orbit_to_wall(shot, distance, bearing, -direction) / escape,
            (tick - self.reversed_at) / flight,
            (tick - self.slowed_at) / flight,
            direction * (travel[-1] - travel[-9]) / 64,
            direction * (travel[-1] - travel[-17]) / 128,
            direction * (travel[-1] - travel[-33]) / 256,
            direction * degrees(remainder(enemy.heading - self.heading, tau)) / elapsed,
            (tick - self.shot_at) % 14,
        )
        self.tick, self.heading, self.velocity = tick, enemy.heading, enemy.velocity
        width = atan2(HALF_TARGET, distance) / escape
        wave = Wave(shot.x, shot.y, bullet, tick + shot.delay, bearing, direction * escape, width)
        return wave, features

    def _orbit_to_wall(self, shot: Shot, distance: float, bearing: float, direction: int) -> float:
        """The angle through which the enemy can orbit the shooter before it meets a wall."""
        gaps = (self.arena.height - shot.y, self.arena.width - shot.x, shot.y, shot.x)
        nearest = tau / 4
        for side, gap in enumerate(gaps):
            if 0 <= gap - 17.9 < distance:
                to_side = direction * (side * tau / 4 - bearing) % tau
                blocked = tau / 4 - asin((gap - 17.9) / distance)
                nearest = min(nearest, max(0.0, to_side - blocked))
        return nearest
