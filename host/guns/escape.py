"""Where the enemy can get to before a bullet arrives, on a field with walls."""

from math import acos, asin, atan2, cos, hypot, pi, sin, sqrt, tau

from bnnbot.host.game.physics import HALF_ROBOT, TOP_SPEED, bullet_speed
from bnnbot.host.game.scene import Arena, Robot, Shot

_MARGIN = HALF_ROBOT - 0.1
"""How near a wall a robot's centre gets, with some slack for rounded positions."""


class Escape:
    """The enemy's options against one shot. Angles are clockwise from the line of sight."""

    __slots__ = (
        "_delay", "_east", "_north", "_south", "_west", "_x", "_y",
        "bearing", "distance", "speed", "widest",
    )  # fmt: skip

    def __init__(self, arena: Arena, enemy: Robot, shot: Shot) -> None:
        # The shooter is the origin.
        self._x, self._y = enemy.x - shot.x, enemy.y - shot.y
        self._west, self._east = _MARGIN - shot.x, arena.width - _MARGIN - shot.x
        self._south, self._north = _MARGIN - shot.y, arena.height - _MARGIN - shot.y
        self._delay = shot.delay
        self.bearing = atan2(self._x, self._y)
        self.distance = hypot(self._x, self._y) or 1.0
        self.speed = bullet_speed(shot.power)
        self.widest = asin(TOP_SPEED / self.speed)
        """The escape angle on an open field."""

    def intercept(self, course: float, speed: float, turn: float = 0.0, room: float = 1e9) -> float:
        """The angle at which the bullet meets an enemy that holds its speed and rate of turn.

        The enemy slides along any wall that it meets, and stops after `room` pixels.
        """
        reach = self.distance / (1 - 0.7 * speed / self.speed * cos(course - self.bearing))
        for _ in range(2):
            ticks = reach / self.speed - 0.5 + self._delay
            chord = 2 * speed * sin(turn * ticks / 2) / turn if turn else speed * ticks
            if chord > room:
                chord = room
            heading = course + turn * (ticks + 1) / 2
            x, y = self._x + chord * sin(heading), self._y + chord * cos(heading)
            x = self._west if x < self._west else self._east if x > self._east else x
            y = self._south if y < self._south else self._north if y > self._north else y
            reach = hypot(x, y)
        return atan2(x * self._y - y * self._x, x * self._x + y * self._y)

    def room(self, course: float) -> float:
        """Pixels that the enemy can drive along `course` before it meets a wall."""
        east, north = sin(course) or 1e-9, cos(course) or 1e-9
        across = ((self._east if east > 0 else self._west) - self._x) / east
        along = ((self._north if north > 0 else self._south) - self._y) / north
        return across if across < along else along

    def wall_gap(self) -> float:
        """Pixels between the enemy and the nearest wall."""
        x, y = self._x, self._y
        return min(x - self._west, self._east - x, y - self._south, self._north - y)

    def orbits(self) -> tuple[float, float]:
        """How far the enemy can circle the shooter before a wall: clockwise, then anticlockwise."""
        clockwise = anticlockwise = pi / 2
        to_wall = -self.bearing
        for gap in (self._north, self._east, -self._south, -self._west):
            if 0 <= gap < self.distance:
                blocked = acos(gap / self.distance)
                if (free := to_wall % tau - blocked) < clockwise:
                    clockwise = free
                if (free := -to_wall % tau - blocked) < anticlockwise:
                    anticlockwise = free
            to_wall += pi / 2
        return clockwise, anticlockwise

    def limits(self) -> tuple[float, float]:
        """The escape angles that the walls leave: clockwise, then anticlockwise.

        The places that the enemy can reach before the bullet form a circle of Apollonius. The
        extremes are its tangents or, where those are off the field, its crossings with the walls.
        """
        x, y, ratio = self._x, self._y, TOP_SPEED / self.speed
        west, east, south, north = self._west, self._east, self._south, self._north
        scale = 1 / (1 - ratio * ratio)
        lead = ratio * sqrt(scale)
        right = west <= x + lead * y <= east and south <= y - lead * x <= north
        left = west <= x - lead * y <= east and south <= y + lead * x <= north
        if right and left:
            return self.widest, self.widest
        centre_x, centre_y, radius = scale * x, scale * y, scale * ratio * self.distance
        points = [
            (wall, at)
            for wall in (west, east)
            for at in _chord(wall - centre_x, centre_y, radius, south, north)
        ]
        points += [
            (at, wall)
            for wall in (south, north)
            for at in _chord(wall - centre_y, centre_x, radius, west, east)
        ]
        angles = [0.0, *[atan2(a * y - b * x, a * x + b * y) for a, b in points]]
        return self.widest if right else max(angles), self.widest if left else -min(angles)


def _chord(
    offset: float, centre: float, radius: float, low: float, high: float
) -> tuple[float, ...]:
    """The ends of the part of a wall, from `low` to `high`, that lies inside a circle."""
    if not -radius < offset < radius:
        return ()
    half = sqrt(radius * radius - offset * offset)
    low, high = max(low, centre - half), min(high, centre + half)
    return (low, high) if low <= high else ()
