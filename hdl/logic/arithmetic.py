"""Comparing numbers, scaling them, and making them narrower."""

from functools import reduce
from operator import add

from amaranth import Cat, Const, Mux, Shape, Value
from amaranth.hdl import ValueLike

from bnnbot.golden.state import Field
from bnnbot.hdl.logic.selection import gated


def shape_of(field: Field) -> Shape:
    """The shape of a signal that holds `field`."""
    return Shape(field.bits, field.signed)


def less(a: ValueLike, b: ValueLike) -> Value:
    """`a < b` on a carry chain. Synthesis makes the operator a chain of LUTs, at half the speed."""
    return (Value.cast(a) - b)[-1]


def times(value: Value, factor: int) -> Value:
    """`value * factor`. The operator would be synthesized as a slow DSP block."""
    places = (place for place in range(factor.bit_length()) if factor >> place & 1)
    return reduce(add, (value << place for place in places))


def saturate(value: Value, field: Field) -> Value:
    """Hold a signed `value` inside the range of `field`, without a comparator."""
    negative, kept = value[-1], field.bits - field.signed
    if len(value) - 1 <= kept:
        return value if field.signed else gated(value[:-1], ~negative)
    spill = value[kept:]
    overflow = spill.any() & ~spill.all() if field.signed else spill.any()
    low = Mux(overflow, (~negative).replicate(kept), value[:kept])
    return Cat(low, negative).as_signed() if field.signed else low


def narrow(value: Value, shape: Shape) -> Value:
    """The low bits of `value` as `shape`, for a number that is known to fit or is meant to wrap."""
    bits = (value | Const(0, shape))[: shape.width]
    return bits.as_signed() if shape.signed else bits
