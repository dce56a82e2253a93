"""The streams that join the blocks, and the small idioms from which their pipelines are made."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import data, stream

from bnnbot.golden.state import Field

Bits = Any
"""An Amaranth value. Its library is not typed, and a view's fields exist only at run time."""


def vector(shape: ShapeLike) -> stream.Signature:
    """A vector's elements in order, with the `last` marked. The receiver takes one every cycle."""
    return stream.Signature(data.StructLayout({"value": shape, "last": 1}), always_ready=True)


def job(**fields: ShapeLike) -> stream.Signature:
    """A one-cycle order to start work, given only to a block that is idle."""
    return stream.Signature(data.StructLayout(fields), always_ready=True)


def shape_of(field: Field) -> Shape:
    """The shape of a signal that holds `field`."""
    return Shape(field.bits, field.signed)


def layout_of(fields: Mapping[str, Field]) -> data.StructLayout:
    """The layout of an element of a region."""
    return data.StructLayout({name: shape_of(field) for name, field in fields.items()})


def ended(source: Bits) -> Bits:
    """High on the cycle of a vector's last element."""
    return source.valid & source.p.last


def register(m: Module, value: ValueLike, when: ValueLike = 1) -> Bits:
    """`value` a cycle later. It is data, so it has no reset, and it keeps still unless `when`."""
    value = Value.cast(value)
    held = Signal(value.shape(), reset_less=True, src_loc_at=1)
    with m.If(when):
        m.d.sync += held.eq(value)
    return held


def delay(m: Module, value: ValueLike, cycles: int = 1, *, reset_less: bool = False) -> Bits:
    """`value` some cycles later."""
    for _ in range(cycles):
        earlier, value = value, Signal(Value.cast(value).shape(), reset_less=reset_less)
        m.d.sync += value.eq(earlier)
    return value


def position(m: Module, valid: ValueLike, last: ValueLike, size: int) -> Bits:
    """The index of the present element in a run of `size`."""
    index = Signal(range(size))
    with m.If(valid):
        m.d.sync += index.eq(Mux(last, 0, index + 1))
    return index


def gated(value: ValueLike, when: ValueLike) -> Bits:
    """`value`, or 0 unless `when`."""
    return Mux(when, value, Const(0, Value.cast(value).shape()))


def any_of(values: Iterable[ValueLike]) -> Bits:
    """The bitwise OR of `values`: with `gated`, a multiplexer that has no priority chain."""
    return reduce(or_, values, Const(0))


def saturate(value: Bits, field: Field) -> Bits:
    """Hold a signed `value` inside the range of `field`, without a comparator."""
    negative, kept = value[-1], field.bits - field.signed
    if len(value) - 1 <= kept:
        return value if field.signed else gated(value[:-1], ~negative)
    spill = value[kept:]
    overflow = spill.any() & ~spill.all() if field.signed else spill.any()
    low = Mux(overflow, (~negative).replicate(kept), value[:kept])
    return Cat(low, negative).as_signed() if field.signed else low


class Pipeline:
    """Stages of registers that move only when they hold something, with flags beside them."""

    def __init__(self, m: Module, valid: ValueLike, last: ValueLike = 0, first: ValueLike = 0):
        self._m = m
        self.valid: Bits = valid
        self.last: Bits = last
        self.first: Bits = first
        self.stages = 0

    def stage(self, *values: ValueLike) -> list[Bits]:
        """End a stage, and return `values` as the next one sees them."""
        m = self._m
        self.stages += 1
        held = [register(m, value, self.valid) for value in values]
        self.valid, self.last, self.first = (
            delay(m, flag) for flag in (self.valid, self.last, self.first)
        )
        return held

    def wait(self, cycles: int, *values: ValueLike) -> list[Bits]:
        """Carry `values` through several stages."""
        held = list(values)
        for _ in range(cycles):
            held = self.stage(*held)
        return held

    def position(self, size: int) -> Bits:
        """The index of the element in the present stage."""
        return position(self._m, self.valid, self.last, size)

    def emit(self, sink: Bits, value: ValueLike) -> None:
        """Drive a vector stream from the present stage."""
        self._m.d.comb += [
            sink.valid.eq(self.valid),
            sink.p.last.eq(self.last),
            sink.p.value.eq(value),
        ]
