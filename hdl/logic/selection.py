"""Multiplexers and truth tables, in the forms that take the fewest levels of LUTs."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from amaranth import Cat, Const, Mux, Shape, Value
from amaranth.hdl import ValueLike


def gated(value: ValueLike, when: ValueLike) -> Value:
    """`value`, or 0 unless `when`."""
    return Mux(when, value, Const(0, Value.cast(value).shape()))


def any_of(values: Iterable[ValueLike]) -> Value:
    """The bitwise OR of `values`: with `gated`, a multiplexer that has no priority chain."""
    return reduce(or_, values, Const(0))


def lookup(table: Sequence[int], index: Value) -> Value:
    """`table[index]`, or 0 past its end, as a truth table for each bit."""
    shape, size = Shape.cast(range(min(0, *table), max(1, *table) + 1)), 1 << len(index)
    planes = (sum((n >> bit & 1) << at for at, n in enumerate(table)) for bit in range(shape.width))
    bits = Cat((Const(plane % (1 << size), size) >> index)[0] for plane in planes)
    return bits.as_signed() if shape.signed else bits


def lowest_bit(mask: Value) -> Value:
    """A narrow `mask` with all but its lowest 1 cleared."""
    return lookup([n & -n for n in range(1 << len(mask))], mask)


def lowest_place(mask: Value) -> Value:
    """Where the lowest 1 of a narrow `mask` is, or 0. Its width must be a power of two."""
    places = [max((n & -n).bit_length() - 1, 0) for n in range(1 << len(mask))]
    return lookup(places, mask)[: len(mask).bit_length() - 1]


def at_most_one(mask: Value) -> Value:
    """Whether a narrow `mask` has no second 1."""
    return lookup([n.bit_count() <= 1 for n in range(1 << len(mask))], mask)
