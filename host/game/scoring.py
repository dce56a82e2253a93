"""Judging aims by the virtual bullets that they would have sent through a recorded battle."""

import math
from collections.abc import Sequence

import numpy as np

from bnnbot.host.game.physics import Flags, Floats, bullet_speed, reach, strikes
from bnnbot.host.game.scene import Gun, Scene, Shot
from bnnbot.host.game.trace import Trace

SCORED_POWER = 2.0
SCORED_EVERY = 4


def scored_shot(scene: Scene) -> Shot:
    """The virtual bullet of a recorded scene."""
    return Shot(scene.me.x, scene.me.y, SCORED_POWER)


def play(gun: Gun, trace: Trace) -> Floats:
    """Show a gun every scene, and return its aim on each."""
    return np.array([gun.aim(scene, scored_shot(scene)) for scene in trace.scenes()])


class Targets:
    """The virtual bullets of a trace that count, and where each could meet the enemy.

    One leaves on every fourth row. It counts if the enemy has the energy to move, and if it gets
    past the enemy before the round ends or ticks go missing.
    """

    def __init__(self, trace: Trace) -> None:
        self._arena = arena = trace.arena
        speed = bullet_speed(SCORED_POWER)
        rows = np.arange(-trace.start % SCORED_EVERY, len(trace), SCORED_EVERY)
        rows = rows[trace["enemy_energy"][rows] > 0]

        # One line for each bullet, one column for each tick of its flight.
        longest = math.ceil((math.hypot(arena.width, arena.height) + reach(arena)) / speed)
        ages = np.arange(int(arena.royale), longest + 1)
        ends = np.append(np.flatnonzero(~trace.same_round() | trace.gaps()), len(trace) - 1)
        last = ends[np.searchsorted(ends, rows), None]
        later = np.minimum(rows[:, None] + ages, last)
        x = trace["enemy_x"][later] - trace["my_x"][rows, None]
        y = trace["enemy_y"][later] - trace["my_y"][rows, None]
        ahead = (ages + 1) * speed - np.sqrt(x * x + y * y)
        past = (ahead > reach(arena)) & (rows[:, None] + ages <= last)

        counts = past.any(axis=1)
        close = (ahead >= -reach(arena)) & (ages <= ages[past.argmax(axis=1), None])
        self.rows = rows[counts]
        """The rows whose bullets count."""
        self._bullet, step = np.nonzero(close[counts])
        self._x, self._y = (axis[counts][self._bullet, step] for axis in (x, y))
        self._near, self._far = ages[step] * speed, (ages[step] + 1) * speed

    def hits(self, aims: Floats) -> Flags:
        """Whether each bullet that counts hits, given an aim for every row of the trace."""
        angles = aims[self.rows][self._bullet]
        struck = strikes(self._arena, self._x, self._y, angles, self._near, self._far)
        return np.bincount(self._bullet[struck], minlength=len(self.rows)) > 0


def hit_rate(hits: Flags) -> float:
    """Hits in percent; 0 if there were no bullets."""
    return 100 * float(hits.mean()) if len(hits) else 0.0


def learning_curve(hits: Flags, points: int = 20) -> Sequence[float]:
    """The hit rate in each of `points` equal parts of a battle."""
    return [hit_rate(part) for part in np.array_split(hits, points)]
