"""The CSV form of a trace."""

from collections.abc import Iterator

import numpy as np

from bnnbot.host.game.scene import Arena
from bnnbot.host.game.trace import Trace


def parse_csv(lines: Iterator[str]) -> Iterator[Trace]:
    """Yield the table in pieces."""
    next(lines)
    yield Trace(Arena(), np.loadtxt(lines, delimiter=","))
