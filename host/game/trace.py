"""A recorded battle, as a table with one row for each scene."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from bnnbot.host.game.physics import Flags, Floats
from bnnbot.host.game.scene import Arena, Robot, Scene

COLUMNS = (
    "round",
    "tick",
    *(f"{side}_{quantity}" for side in ("my", "enemy") for quantity in Robot._fields),
    "fire_power",
)


@dataclass(frozen=True)
class Trace:
    """Whole rounds of a battle. `trace["enemy_x"]` is a column."""

    arena: Arena
    table: Floats
    """One row for each scene, in the order of `COLUMNS`."""
    start: int = 0
    """How many rows of the battle come before these."""

    @classmethod
    def of(cls, arena: Arena, scenes: Iterable[Scene], start: int = 0) -> Self:
        """Tabulate scenes."""
        rows = [(s.round, s.tick, *s.me, *s.enemy, s.fire_power) for s in scenes]
        return cls(arena, np.array(rows, float).reshape(-1, len(COLUMNS)), start)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> Floats:
        return self.table[:, COLUMNS.index(column)]

    def scenes(self) -> Iterator[Scene]:
        """The rows, as a gun sees them."""
        rounds, ticks = self.table[:, :2].astype(int).T.tolist()
        me = map(Robot._make, self.table[:, 2:7].tolist())
        enemy = map(Robot._make, self.table[:, 7:12].tolist())
        return map(
            Scene._make, zip(rounds, ticks, me, enemy, self["fire_power"].tolist(), strict=True)
        )

    def same_round(self) -> Flags:
        """For each row but the last, whether the next is in its round."""
        return np.asarray(np.diff(self["round"]) == 0)

    def gaps(self) -> Flags:
        """For each row but the last, whether ticks are missing between it and the next."""
        return self.same_round() & (np.diff(self["tick"]) > 1)
