"""What a gun can measure about the enemy's motion. Signed measures are mirrored like the aim."""

from dataclasses import dataclass, field
from math import atan2, cos, degrees, pi, remainder, sin, tau
from typing import NamedTuple

from bnnbot.host.game.physics import TOP_SPEED, reload_ticks
from bnnbot.host.game.scene import Arena, Scene, Shot
from bnnbot.host.guns.escape import Escape
from bnnbot.host.guns.wave import HALF_TARGET, Wave, starts_round

_HISTORY = 32
_STILL = 0.01
"""Pixels a tick, or their change, below which a measure is rounding noise."""
_STRAIGHT = 0.002
"""The same for radians a tick."""
_LEAST_SPAN = 0.15


class Features(NamedTuple):
    """The enemy's situation as a wave leaves. Angles are shares of the open-field escape angle."""

    distance: float
    flight: float
    """Ticks for the bullet to reach where the enemy is now."""
    speed: float
    lateral: float
    """Speed around the shooter."""
    advancing: float
    """Velocity toward the shooter."""
    slant: float
    """The share of its course that points at the shooter, even when it stands still."""
    acceleration: float
    """Change of speed over the last tick."""
    lateral_acceleration: float
    turn: float
    """Degrees a tick."""
    turn_rate: float
    """The same, whichever way."""
    wall_ahead: float
    """The angle through which it can orbit before it meets a wall."""
    wall_behind: float
    escape_ahead: float
    """The escape angle that the walls leave."""
    escape_behind: float
    wall_gap: float
    """Pixels to the nearest wall."""
    room: float
    """Pixels to the wall along its course."""
    room_in_flights: float
    linear: float
    """Where it is hit if it keeps its velocity."""
    circular: float
    """Where it is hit if it also keeps turning."""
    dash: float
    """Where it is hit if it goes straight on at top speed."""
    dash_turning: float
    dash_to_wall: float
    """As `dash`, but stopping at a wall rather than sliding along it."""
    dash_back: float
    since_reversal: float
    """Time since it reversed around the shooter, in flights."""
    since_slowing: float
    ticks_since_slowing: float
    ticks_at_speed: float
    ticks_at_turn: float
    """Ticks since its rate of turn changed."""
    run: float
    """Pixels driven since it changed between forward and reverse."""
    travel_8: float
    """Lateral travel over the last 8 ticks, as a share of the most possible."""
    travel_16: float
    travel_32: float
    off_shot: float
    """Ticks between this wave and the nearest one that can carry a real bullet."""


@dataclass(slots=True)
class Motion:
    """Follows the enemy from scene to scene."""

    arena: Arena
    round: int = -1
    tick: int = 0
    heading: float = 0.0
    speed: float = 0.0
    lateral: float = 0.0
    turn: float = 0.0
    direction: int = 1
    """1 if it last moved clockwise around the shooter, else -1."""
    gear: int = 1
    """1 if it last drove forward, else -1."""
    run: float = 0.0
    reversed_at: int = 0
    slowed_at: int = 0
    speed_changed_at: int = 0
    turn_changed_at: int = 0
    shot_at: int = 0
    reload: int = 1
    travel: list[float] = field(default_factory=list)
    """The running total of lateral travel, over the last ticks."""

    def observe(self, scene: Scene, shot: Shot) -> tuple[Wave, Features]:
        """Take in the next scene, and return the wave that `shot` rides and its features."""
        if starts_round(scene, self.round, self.tick):
            self._start_round(scene, shot)
        enemy, tick = scene.enemy, scene.tick
        escape = Escape(self.arena, enemy, shot)
        acceleration, lateral_acceleration = self._follow(scene, escape.bearing)

        side, speed, turn, travel = self.direction, self.speed, self.turn, self.travel
        widest, flight = escape.widest, escape.distance / escape.speed
        unit = side * widest
        course = enemy.heading if self.gear > 0 else enemy.heading + pi
        slant, room = -cos(course - escape.bearing), escape.room(course)
        wall_ahead, wall_behind = escape.orbits()[::side]
        ahead, behind = escape.limits()[::side]
        dash = escape.intercept(course, TOP_SPEED)
        linear = escape.intercept(course, speed) if speed < TOP_SPEED else dash
        turning = abs(turn) > _STRAIGHT
        reloading = (tick + shot.delay + 1 - self.shot_at) % self.reload
        features = Features(
            escape.distance,
            flight,
            speed,
            abs(self.lateral),
            speed * slant,
            slant,
            acceleration,
            side * lateral_acceleration,
            side * degrees(turn),
            abs(degrees(turn)),
            wall_ahead / widest,
            wall_behind / widest,
            ahead / widest,
            behind / widest,
            escape.wall_gap(),
            room,
            room / (TOP_SPEED * flight),
            linear / unit,
            (escape.intercept(course, speed, turn) if turning else linear) / unit,
            dash / unit,
            (escape.intercept(course, TOP_SPEED, turn) if turning else dash) / unit,
            escape.intercept(course, TOP_SPEED, 0.0, room) / unit,
            escape.intercept(course + pi, TOP_SPEED) / -unit,
            (tick - self.reversed_at) / flight,
            (tick - self.slowed_at) / flight,
            tick - self.slowed_at,
            tick - self.speed_changed_at,
            tick - self.turn_changed_at,
            self.run,
            side * (travel[-1] - travel[-9]) / (8 * TOP_SPEED),
            side * (travel[-1] - travel[-17]) / (16 * TOP_SPEED),
            side * (travel[-1] - travel[-33]) / (32 * TOP_SPEED),
            min(reloading, self.reload - reloading),
        )
        centre, ahead, behind = _span(features)
        width = atan2(HALF_TARGET, escape.distance) / widest * 2 / (ahead + behind)
        start = tick + shot.delay
        wave = Wave(
            shot.x, shot.y, escape.speed, start, escape.bearing, unit, centre, ahead, behind, width
        )
        return wave, features

    def _start_round(self, scene: Scene, shot: Shot) -> None:
        self.round, self.tick = scene.round, scene.tick - 1
        self.heading, self.speed = scene.enemy.heading, abs(scene.enemy.velocity)
        self.lateral = self.turn = self.run = 0.0
        self.direction = self.gear = 1
        self.reversed_at = self.slowed_at = self.speed_changed_at = scene.tick
        self.turn_changed_at = self.shot_at = scene.tick
        self.reload = reload_ticks(shot.power, self.arena)
        self.travel = [0.0] * (_HISTORY + 1)

    def _follow(self, scene: Scene, bearing: float) -> tuple[float, float]:
        """Bring the history up to `scene`, and return the changes of speed and lateral velocity.

        Changes are spread evenly over any ticks that the radar missed.
        """
        enemy, tick, elapsed = scene.enemy, scene.tick, scene.tick - self.tick
        speed, lateral = abs(enemy.velocity), enemy.velocity * sin(enemy.heading - bearing)
        turn = remainder(enemy.heading - self.heading, tau) / elapsed
        acceleration = (speed - self.speed) / elapsed
        lateral_acceleration = (lateral - self.lateral) / elapsed
        self.run += speed * elapsed
        if enemy.velocity * self.gear < -_STILL:
            self.gear, self.run = -self.gear, 0.0
        if lateral * self.direction < -_STILL:
            self.direction, self.reversed_at = -self.direction, tick
        if acceleration < -_STILL:
            self.slowed_at = tick
        if abs(acceleration) > _STILL:
            self.speed_changed_at = tick
        if abs(turn - self.turn) > _STRAIGHT:
            self.turn_changed_at = tick
        if scene.fire_power:
            self.shot_at, self.reload = tick, reload_ticks(scene.fire_power, self.arena)
        travel = self.travel
        for _ in range(elapsed if elapsed < _HISTORY else _HISTORY):
            travel.append(travel[-1] + lateral)
            del travel[0]
        self.tick, self.heading, self.turn = tick, enemy.heading, turn
        self.speed, self.lateral = speed, lateral
        return acceleration, lateral_acceleration


def _span(f: Features) -> tuple[float, float, float]:
    """Where guess factor 0 lies, and how far +1 lies ahead of it and -1 behind it.

    The ends close in as walls and momentum cut the enemy's reach, so that no aim is spent on
    angles that it cannot get to, and one habit lands on one guess factor in more situations.
    """
    centre, momentum = 0.15 * f.circular, f.lateral / TOP_SPEED
    ahead = 0.8 * f.escape_ahead + 0.15 * f.dash + 0.1 * momentum - 0.06
    behind = 0.6 * f.escape_behind - 0.2 * momentum + 0.37
    return centre, max(ahead - centre, _LEAST_SPAN), max(behind + centre, _LEAST_SPAN)
