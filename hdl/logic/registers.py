"""Registers, counters and state machines. Those that only pass a value on declare their latency."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from amaranth import Module, Mux, Signal, Value
from amaranth.hdl import ValueLike

from bnnbot.hdl.logic.latency import follows


class Machine(Protocol):
    """A state machine."""

    def ongoing(self, name: str) -> Value:
        """Whether it is in the state `name`."""


def always(when: ValueLike) -> bool:
    """Whether a condition is the constant 1."""
    return isinstance(when, int) and when == 1


def register(m: Module, value: ValueLike, when: ValueLike = 1) -> Value:
    """`value` a cycle later. It is data, so it has no reset, and it keeps still unless `when`."""
    held = Signal(Value.cast(value).shape(), reset_less=True, src_loc_at=1)
    with m.If(when):
        m.d.sync += held.eq(value)
    if always(when):
        follows(held, value, 1)
    return held


def named(m: Module, value: ValueLike) -> Value:
    """`value` as a signal. Amaranth builds a bare expression anew each time that it is used."""
    signal = Signal(Value.cast(value).shape(), src_loc_at=1)
    m.d.comb += signal.eq(value)
    follows(signal, value, 0)
    return signal


def delay(m: Module, value: ValueLike, cycles: int = 1, *, reset_less: bool = False) -> Value:
    """`value` some cycles later."""
    value = Value.cast(value)
    for _ in range(cycles):
        earlier, value = value, Signal(value.shape(), reset_less=reset_less)
        m.d.sync += value.eq(earlier)
        follows(value, earlier, 1)
    return value


def between(m: Module, begins: Value, ends: Value) -> Value:
    """High from the cycle after `begins` through that of `ends`."""
    flag = Signal(src_loc_at=1)
    m.d.sync += flag.eq(begins | flag & ~ends)
    return flag


def position(m: Module, valid: ValueLike, last: ValueLike, size: int) -> Value:
    """The index of the present element in a run of `size`."""
    index = Signal(range(size))
    with m.If(valid):
        m.d.sync += index.eq(Mux(last, 0, index + 1))
    return index


@contextmanager
def one_hot_fsm(m: Module) -> Iterator[Machine]:
    """`m.FSM()`, with a flip-flop for each state so that decoding one takes no logic."""
    with m.FSM() as fsm:
        yield fsm
    fsm.state.attrs["fsm_encoding"] = "one-hot"
