"""Judging aims by the virtual bullets that they would have sent through a recorded battle."""

import math

import numpy as np

from bnnbot.host.game.physics import MOST_POWER, Flags, Floats, bullet_speed, reach, strikes
from bnnbot.host.game.scene import Arena, Gun
from bnnbot.host.game.trace import Trace

SCORED_EVERY = 4


def play(gun: Gun, trace: Trace) -> Floats:
    """Show a gun every scene, and return its aim on each."""
    return np.array([gun.aim(scene, shot) for scene, shot in trace.turns()])


def hit_rate(hits: Flags) -> float:
    """Hits in percent; 0 if there were no bullets."""
    return 100 * float(hits.mean()) if len(hits) else 0.0


def learning_curve(hits: Flags, points: int = 20) -> list[float]:
    """The hit rate in each of `points` equal parts of a battle."""
    return [hit_rate(part) for part in np.array_split(hits, points)]


def longest_flight(arena: Arena) -> int:
    """Ticks within which any shot is past any enemy."""
    diagonal = math.hypot(arena.width, arena.height)
    return math.ceil((diagonal + reach(arena)) / bullet_speed(MOST_POWER)) + 1


class Targets:
    """The virtual bullets of a trace that count, and where each could meet the enemy.

    One leaves on every fourth row. It counts if the enemy has the energy to move, and if it gets
    past the enemy before the round ends or ticks go missing.
    """

    def __init__(self, trace: Trace) -> None:
        self._arena = arena = trace.arena
        rows = np.arange(-trace.start % SCORED_EVERY, len(trace), SCORED_EVERY)
        rows = rows[trace["enemy_energy"][rows] > 0]
        from_x, from_y, power, delay = trace.shots[rows].T[..., None]
        speed = bullet_speed(power)

        # One line for each bullet, one column for each tick of its flight.
        ages = np.arange(int(arena.royale), longest_flight(arena))
        meets = rows[:, None] + delay.astype(int) + ages
        ends = np.append(np.flatnonzero(~trace.same_round() | trace.gaps()), len(trace) - 1)
        last = ends[np.searchsorted(ends, rows), None]
        x = trace["enemy_x"][np.minimum(meets, last)] - from_x
        y = trace["enemy_y"][np.minimum(meets, last)] - from_y
        far = (ages + 1) * speed
        beyond = far - np.sqrt(x * x + y * y)
        past = (beyond > reach(arena)) & (meets <= last)

        counts = past.any(axis=1)
        close = (beyond >= -reach(arena)) & (ages <= ages[past.argmax(axis=1), None])
        close &= counts[:, None]
        self.rows = rows[counts]
        """The rows whose bullets count."""
        self._bullet = np.nonzero(close[counts])[0]
        self._x, self._y = x[close], y[close]
        self._near, self._far = (far - speed)[close], far[close]

    def hits(self, aims: Floats) -> Flags:
        """Whether each bullet that counts hits, given an aim for every row of the trace."""
        angles = aims[self.rows][self._bullet]
        struck = strikes(self._arena, self._x, self._y, angles, self._near, self._far)
        return np.bincount(self._bullet[struck], minlength=len(self.rows)) > 0


class Tally:
    """Scores several guns on a battle that arrives in pieces, as if it had come whole."""

    def __init__(self) -> None:
        self.ticks = 0
        self.gaps = 0
        self._hits: list[Flags] = []
        self._held: tuple[Trace, Floats] | None = None

    def add(self, piece: Trace, aims: Floats) -> None:
        """Take the next piece, and a line of aims on it for each gun."""
        self.ticks += len(piece)
        if self._held:
            piece, aims = Trace.join([self._held[0], piece]), np.hstack([self._held[1], aims])
            self._hits.pop()
        # Bullets that leave near the end may yet land: they are scored again with the next piece.
        settled = max(0, len(piece) - longest_flight(piece.arena) - 1)
        targets = Targets(piece)
        hits = np.array([targets.hits(line) for line in aims])
        self._hits += [hits[:, targets.rows < settled], hits[:, targets.rows >= settled]]
        counted = self._held[0].gaps().sum() if self._held else 0
        self.gaps += int(piece.gaps().sum() - counted)
        self._held = piece.after(settled), aims[:, settled:]

    def hits(self) -> Flags:
        """A line for each gun, and a column for each bullet that counts so far."""
        return np.hstack(self._hits)
