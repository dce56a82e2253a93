"""Turning a live battle into a trace."""

import numpy as np

from bnnbot.host.game.physics import Floats
from bnnbot.host.game.scene import Arena, Gun, Scene, Shot
from bnnbot.host.game.trace import COLUMNS, Trace, row_of


class Logbook:
    """A gun that passes each call on to another, and keeps the question and the answer."""

    def __init__(self, gun: Gun, arena: Arena) -> None:
        self._gun = gun
        self._arena = arena
        self._start = 0
        self._entries: list[tuple[float, ...]] = []

    def aim(self, scene: Scene, shot: Shot) -> float:
        """Aim with the other gun."""
        angle = self._gun.aim(scene, shot)
        self._entries.append((*row_of(scene), *shot, angle))
        return angle

    def take(self) -> tuple[Trace, Floats]:
        """The piece of the battle since the last call, and the aims on it."""
        entries = np.array(self._entries, float).reshape(-1, len(COLUMNS) + len(Shot._fields) + 1)
        table, shots, aims = np.hsplit(entries, [len(COLUMNS), -1])
        piece = Trace(self._arena, table, self._start, shots)
        self._start, self._entries = self._start + len(piece), []
        return piece, aims[:, 0]
