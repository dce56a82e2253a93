"""The streams that join the blocks, and the small idioms from which their pipelines are made."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import chain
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


def named(m: Module, value: ValueLike) -> Bits:
    """`value` as a signal. Amaranth builds a bare expression anew each time that it is used."""
    value = Value.cast(value)
    signal = Signal(value.shape(), src_loc_at=1)
    m.d.comb += signal.eq(value)
    return signal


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


@contextmanager
def one_hot_fsm(m: Module) -> Iterator[Bits]:
    """`m.FSM()`, with a flip-flop for each state so that decoding one takes no logic."""
    with m.FSM() as fsm:
        yield fsm
    fsm.state.attrs["fsm_encoding"] = "one-hot"


def less(a: Bits, b: Bits) -> Bits:
    """`a < b` on a carry chain. Synthesis makes the operator a chain of LUTs, at half the speed."""
    return (a - b)[-1]


def lookup(table: Sequence[int], index: Bits) -> Bits:
    """`table[index]`, or 0 past its end, as a truth table for each bit: the fewest LUT levels."""
    shape, size = Shape.cast(range(min(0, *table), max(1, *table) + 1)), 1 << len(index)
    planes = (sum((n >> bit & 1) << at for at, n in enumerate(table)) for bit in range(shape.width))
    bits = Cat((Const(plane % (1 << size), size) >> index)[0] for plane in planes)
    return bits.as_signed() if shape.signed else bits


def mapped(m: Module, source: Bits, value: ValueLike) -> Bits:
    """A vector stream that follows `source` by a cycle, and carries `value` for each element."""
    pipe = Pipeline(m, source.valid, source.p.last)
    (value,) = pipe.stage(value)
    result = vector(Value.cast(value).shape()).create(src_loc_at=1)
    pipe.emit(result, value)
    return result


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

    def __init__(
        self, m: Module, valid: ValueLike, last: ValueLike = 0, first: ValueLike = 0
    ) -> None:
        self.m = m
        self.valid: Bits = valid
        self.last: Bits = last
        self.first: Bits = first
        self.stages = 0

    def stage(self, *values: ValueLike) -> list[Bits]:
        """End a stage, and return `values` as the next one sees them."""
        m = self.m
        self.stages += 1
        held = [register(m, value, self.valid) for value in values]
        self.valid, self.last, self.first = (
            delay(m, flag) for flag in (self.valid, self.last, self.first)
        )
        return held

    def stage_lists(self, *lists: Sequence[ValueLike]) -> list[list[Bits]]:
        """End a stage that holds several lists of values."""
        held = iter(self.stage(*chain(*lists)))
        return [[next(held) for _ in values] for values in lists]

    def wait(self, cycles: int, *values: ValueLike) -> list[Bits]:
        """Carry `values` through several stages."""
        held = list(values)
        for _ in range(cycles):
            held = self.stage(*held)
        return held

    def position(self, size: int) -> Bits:
        """The index of the element in the present stage."""
        return position(self.m, self.valid, self.last, size)

    def emit(self, sink: Bits, value: ValueLike) -> None:
        """Drive a vector stream from the present stage."""
        self.m.d.comb += [
            sink.valid.eq(self.valid),
            sink.p.last.eq(self.last),
            sink.p.value.eq(value),
        ]


def count_out(m: Module, start: ValueLike, size: int) -> tuple[Pipeline, Bits]:
    """A pipeline that is fed for `size` cycles from the one after `start`, and the count."""
    running, last, index = Signal(), Signal(), Signal(range(size))
    m.d.sync += [
        running.eq(start | running & ~last),
        last.eq(running & (index == size - 2) if size > 1 else start),
        index.eq(Mux(running, index + 1, 0)),
    ]
    return Pipeline(m, running, last), index
