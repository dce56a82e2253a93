"""How the host reaches state: any word of any memory is read or written by rotating it.

Each shift moves a word down by a byte and puts a byte in at the top. After one full turn the host
has seen the whole word, and has put back either the same bytes or new ones. So a memory of any
width needs no wide multiplexer, only a second source for its write data.
"""

from collections.abc import Sequence
from typing import Protocol

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.protocol.wire import SPAN_FIELDS
from bnnbot.hdl.logic.registers import delay, one_hot_fsm, register
from bnnbot.hdl.logic.selection import any_of, gated, lookup
from bnnbot.hdl.payloads import ACCESS
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Stream

SCAN = wiring.Signature(
    {
        "selected": Out(1),
        "writing": Out(1),
        "address": Out(SPAN_FIELDS["first"]),
        "shift": Out(1),
        "clear": Out(1),
        "incoming": Out(8),
        "outgoing": In(8),
        "waiting": In(1),
    }
)
"""While `selected`, `outgoing` is the low byte of the word at `address`. `shift` rotates that word
with `incoming` at the top, and `clear` zeroes it. Both wait until `outgoing` has settled,
and `incoming` holds for a cycle more. A slow memory may raise `waiting`, within 3 cycles of a new
address, until `outgoing` is right. Nobody looks at `outgoing` while `writing`."""

CYCLES_A_BYTE = 8


class Scan(Protocol):
    """A port of the signature `SCAN`."""

    selected: Bits
    writing: Bits
    address: Bits
    shift: Bits
    clear: Bits
    incoming: Bits
    outgoing: Bits
    waiting: Bits


def rotated(scan: Scan, word: Bits) -> Bits:
    """`word`, which is whole bytes or less than one, after a shift."""
    return Cat(word[8:], scan.incoming)[: len(word)]


def overhear(m: Module, scan: Scan, listener: Scan) -> None:
    """Give `listener` all that `scan` is told, so that a copy of a memory is written with it."""
    told = (name for name, member in SCAN.members.items() if member.flow == Out)
    m.d.comb += [getattr(listener, name).eq(getattr(scan, name)) for name in told]


def scan_registers(m: Module, word: Bits) -> Scan:
    """Make a port that scans the signals of `word`. Call it after all else that assigns `word`."""
    scan: Scan = SCAN.flip().create(path=("registers",))
    m.d.comb += scan.outgoing.eq(word[:8])
    changes, shifts = delay(m, scan.selected & (scan.shift | scan.clear)), delay(m, scan.shift)
    with m.If(changes):
        m.d.sync += word.eq(gated(rotated(scan, word), shifts))
    return scan


class Scanner(wiring.Component):
    """Reads or writes the words `first` to `last` of one region, at 8 cycles a byte or more.

    A write takes bytes from `written` until `exhausted`, and zeroes the rest at 8 cycles a word.
    `access` is acknowledged when the work is done. `word_bytes` is the width of each region.
    """

    access: Stream[data.View]
    written: Stream[Bits]
    exhausted: Bits
    read: Stream[Bits]
    regions: list[Scan]

    def __init__(self, word_bytes: Sequence[int]) -> None:
        self._word_bytes = word_bytes
        super().__init__(
            {
                "access": In(stream.Signature(ACCESS)),
                "written": In(stream.Signature(8)),
                "exhausted": In(1),
                "read": Out(stream.Signature(8)),
                "regions": Out(SCAN).array(len(word_bytes)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        access = self.access.p
        address = Signal.like(access.first, reset_less=True)
        byte = Signal(range(max(self._word_bytes)))
        timer = Signal(range(CYCLES_A_BYTE - 2))
        active, shift, clear = Signal(), Signal(), Signal()
        incoming, writing = Signal(8, reset_less=True), register(m, access.write)

        for number, scan in enumerate(self.regions):
            m.d.comb += [
                scan.selected.eq(delay(m, active & register(m, access.region == number))),
                scan.writing.eq(writing),
                scan.address.eq(address),
                scan.shift.eq(shift),
                scan.clear.eq(clear),
                scan.incoming.eq(incoming),
            ]
        outgoing = register(m, any_of(gated(s.outgoing, s.selected) for s in self.regions), active)
        waiting = register(m, any_of(scan.waiting for scan in self.regions))
        region = access.region[: len(self.regions).bit_length()]
        last_byte = register(m, lookup([size - 1 for size in self._word_bytes], region), active)
        word_ends = register(m, byte == last_byte, active)
        span_ends = register(m, address == access.last, active)
        m.d.comb += self.read.payload.eq(outgoing)
        m.d.sync += [shift.eq(0), clear.eq(0)]

        with one_hot_fsm(m):
            with m.State("idle"):
                m.d.sync += address.eq(access.first)
                with m.If(self.access.valid):
                    m.d.sync += active.eq(1)
                    m.next = "settle"
            with m.State("settle"):
                with m.If(timer != CYCLES_A_BYTE - 3):
                    m.d.sync += timer.eq(timer + 1)
                with m.Elif(~waiting):
                    m.d.sync += timer.eq(0)
                    m.next = "exchange"
            with m.State("exchange"):
                m.d.comb += [self.read.valid.eq(~access.write), self.written.ready.eq(access.write)]
                m.d.sync += incoming.eq(
                    Mux(access.write, gated(self.written.payload, ~self.exhausted), outgoing)
                )
                with m.If(Mux(access.write, self.written.valid | self.exhausted, self.read.ready)):
                    whole = access.write & self.exhausted & (byte == 0)
                    m.d.sync += [shift.eq(~whole), clear.eq(whole)]
                    m.next = "rotate"
            with m.State("rotate"):
                m.d.sync += byte.eq(byte + 1)
                m.next = "settle"
                with m.If(word_ends | clear):
                    m.d.sync += [byte.eq(0), address.eq(address + 1)]
                    with m.If(span_ends):
                        m.d.sync += active.eq(0)
                        m.next = "done"
            with m.State("done"):
                m.d.comb += self.access.ready.eq(1)
                m.next = "idle"
        return m
