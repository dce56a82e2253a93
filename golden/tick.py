"""What the host tells the chip on each tick."""

from typing import NamedTuple

MOST_LANDINGS = 64
"""Waves that one tick can report."""

HALF_WIDTHS = tuple(2 ** (code / 3.5) for code in range(16))
"""The target's half-width, in aim bins, that each width code stands for."""


class Landing(NamedTuple):
    """A wave that has reached its target."""

    age: int
    """How many ticks ago the chip aimed it: 0 is this tick, and `Network.oldest` the limit."""
    miss: int
    """Where it landed less where the chip aimed, in half bins, from -128 to 127."""
    width: int
    """The target's width when it landed, as an index into `HALF_WIDTHS`."""
    real: bool = False
    """Whether a real bullet rode on it."""


class Tick(NamedTuple):
    """A frame to aim at, and the waves to learn from once the aim is out."""

    frame: int
    """The input bits, the first in the lowest place."""
    landings: tuple[Landing, ...] = ()
    width: int = 0
    """The target's present width, as an index into `HALF_WIDTHS`."""
    fresh: bool = False
    """Whether a round starts here, so that this frame fills the whole window."""
