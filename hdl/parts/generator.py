"""The chip's random generator."""

from amaranth import Module
from amaranth.lib import stream

from bnnbot.golden.parts.generator import NOISE_BITS, XORSHIFT
from bnnbot.hdl.logic.registers import named
from bnnbot.hdl.pipeline import Bits

NOISE = stream.Signature(NOISE_BITS, always_valid=True)
"""Draws. Whoever uses one sets `ready`, and sees the next on the next cycle."""


def xorshift(x: Bits) -> Bits:
    """The draw after `x`."""
    a, b, c = XORSHIFT
    x ^= x.shift_left(a)[:NOISE_BITS]
    x ^= x.shift_right(b)
    return x ^ x.shift_left(c)[:NOISE_BITS]


def draws(m: Module, first: Bits, count: int) -> list[Bits]:
    """`count` draws in a row, from `first`."""
    drawn = [first]
    while len(drawn) < count:
        drawn.append(named(m, xorshift(drawn[-1])))
    return drawn
