"""Pipelined trees that count bits and add numbers. Each takes a new input on every cycle."""

from collections.abc import Sequence
from itertools import zip_longest

from amaranth import Cat

from bnnbot.hdl.logic.registers import named
from bnnbot.hdl.pipeline import Bits, Pipeline

LEVELS_A_STAGE = 3

NEIGHBOURS = 72
"""The first stage mixes only bits this near, or a word as wide as the die could not be routed."""


def popcount(pipe: Pipeline, bits: Bits) -> Bits:
    """How many of `bits` are set, by a tree of 3:2 compressors and one adder.

    It takes about two LUTs a bit, and 4 stages for 32 bits or 5 for 360. The compressors work on
    whole vectors, which simulators run several times faster than single bits.
    """
    width = len(bits).bit_length()
    parts = [[bits[n : n + NEIGHBOURS]] for n in range(0, len(bits), NEIGHBOURS)]
    columns = [bits]
    while any(len(column) > 2 for column in columns):
        for _ in range(LEVELS_A_STAGE):
            parts = [[named(pipe.m, column) for column in _compress(p)[:width]] for p in parts]
        columns = pipe.stage(*_joined(*parts))
        parts = [columns]
    rows = (Cat(column[n] if n < len(column) else 0 for column in columns) for n in range(2))
    return pipe.stage((next(rows) + next(rows))[:width])[0]


def _compress(columns: Sequence[Bits]) -> list[Bits]:
    """Turn each three bits of one weight into one of that weight and one of the next."""
    sums, carries = [], [Cat()]
    for column in columns:
        n = len(column) // 3
        a, b, c = column[:n], column[n : 2 * n], column[2 * n : 3 * n]
        sums.append(Cat(column[3 * n :], a ^ b ^ c))
        carries.append(a & b | c & (a | b))
    merged = _joined(sums, carries)
    return merged if len(merged[-1]) else merged[:-1]


def _joined(*parts: Sequence[Bits]) -> list[Bits]:
    """The bits of each weight, from all of `parts`."""
    return [Cat(*column) for column in zip_longest(*parts, fillvalue=Cat())]


def add_up(pipe: Pipeline, terms: Sequence[Bits]) -> Bits:
    """The sum of `terms`, in a stage for each doubling of their number."""
    while len(terms) > 1:
        pairs = zip_longest(terms[::2], terms[1::2])
        terms = pipe.stage(*(a if b is None else a + b for a, b in pairs))
    return terms[0]


def running_sums(pipe: Pipeline, terms: Sequence[Bits]) -> Sequence[Bits]:
    """The sum of `terms` up to each of them, in a stage for each doubling of their number."""
    for level in range((len(terms) - 1).bit_length()):
        half_before = [terms[(n >> level << level) - 1] for n in range(len(terms))]
        terms = pipe.stage(
            *(term + half_before[n] if n >> level & 1 else term for n, term in enumerate(terms))
        )
    return terms
