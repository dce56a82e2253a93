"""A recorded battle, as a table with one row for each scene."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from bnnbot.host.game.physics import Flags, Floats
from bnnbot.host.game.scene import Arena, Robot, Scene, Shot

COLUMNS = (
    "round",
    "tick",
    *(f"{side}_{quantity}" for side in ("my", "enemy") for quantity in Robot._fields),
    "fire_power",
)
REPLAY_POWER = 2.0


def row_of(scene: Scene) -> tuple[float, ...]:
    """A scene in the order of `COLUMNS`."""
    return scene.round, scene.tick, *scene.me, *scene.enemy, scene.fire_power


class Trace:
    """A battle, or the piece of one that has `start` rows before it. `trace["tick"]` is a column.

    `shots` has a row of `Shot` fields for each scene. Unless it is given, each scene's shot is a
    bullet of power 2 that leaves at once.
    """

    def __init__(
        self, arena: Arena, table: Floats, start: int = 0, shots: Floats | None = None
    ) -> None:
        self.arena = arena
        self.table = table
        self.start = start
        if shots is None:
            ones = np.ones(len(table))
            shots = np.column_stack([self["my_x"], self["my_y"], REPLAY_POWER * ones, 0 * ones])
        self.shots = shots

    @classmethod
    def join(cls, pieces: Sequence["Trace"]) -> Self:
        """Put consecutive pieces together."""
        table = np.concatenate([piece.table for piece in pieces])
        shots = np.concatenate([piece.shots for piece in pieces])
        return cls(pieces[0].arena, table, pieces[0].start, shots)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> Floats:
        return self.table[:, COLUMNS.index(column)]

    def after(self, rows: int) -> "Trace":
        """All but the first `rows` rows."""
        return Trace(self.arena, self.table[rows:], self.start + rows, self.shots[rows:])

    def scenes(self) -> Iterator[Scene]:
        """The rows, as a gun sees them."""
        rounds, ticks = self.table[:, :2].astype(int).T.tolist()
        me = map(Robot._make, self.table[:, 2:7].tolist())
        enemy = map(Robot._make, self.table[:, 7:12].tolist())
        fired = self["fire_power"].tolist()
        return map(Scene._make, zip(rounds, ticks, me, enemy, fired, strict=True))

    def turns(self) -> Iterator[tuple[Scene, Shot]]:
        """The arguments of each call to a gun's `aim`."""
        shots = zip(*self.shots.T[:3].tolist(), self.shots[:, 3].astype(int).tolist(), strict=True)
        return zip(self.scenes(), map(Shot._make, shots), strict=True)

    def same_round(self) -> Flags:
        """For each row but the last, whether the next is in its round."""
        return np.asarray(np.diff(self["round"]) == 0)

    def gaps(self) -> Flags:
        """For each row but the last, whether ticks are missing between it and the next."""
        return self.same_round() & (np.diff(self["tick"]) > 1)
