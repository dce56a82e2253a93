"""Memories for synapses, where every write is the second half of a read-modify-write."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.state import Region, State
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.logic.selection import any_of, gated
from bnnbot.hdl.memory.scan import SCAN, Scan, rotated
from bnnbot.hdl.memory.table import READ_LATENCY, Table, initial_words, word_width
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Stream

BANK_BITS = 11
"""An ECP5's block RAM is `2 ** BANK_BITS` words deep when all of its bits are used."""

_IN_THIRDS = range(1025, 1537)
"""Depths that take fewest blocks as three banks of 512, which Yosys would join with no register."""


class Ram(wiring.Component):
    """The ports of a memory of `lanes` elements a word.

    `data` comes `latency` cycles after its request is taken. If the request said `write`,
    `update` replaces that word `turnaround` cycles later again.
    """

    request: Stream[data.View]
    data: Bits
    update: Bits
    scan: Scan

    def __init__(self, region: Region, lanes: int, turnaround: int = 1) -> None:
        self.lanes = lanes
        self.latency, self.turnaround = READ_LATENCY, turnaround
        self.depth = region.words(lanes)
        self.width = word_width(region, lanes)
        request = data.StructLayout({"address": range(self.depth), "write": 1})
        super().__init__(
            {
                "request": In(stream.Signature(request)),
                "data": Out(self.width),
                "update": In(self.width),
                "scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        """Nothing: a bare `Ram` is a part of a `SharedRam`, which drives its ports."""
        return Module()


class BlockRam(Ram):
    """A `Ram` in block RAM of its own. It takes a request on every cycle."""

    def __init__(
        self, region: Region, lanes: int, turnaround: int = 1, state: State | None = None
    ) -> None:
        super().__init__(region, lanes, turnaround)
        bank_bits = 9 if self.depth in _IN_THIRDS else BANK_BITS
        self._table = Table(region, lanes, state, bank_bits, write_lead=True)
        self.latency = self._table.latency

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.table = table = self._table
        wiring.connect(m, wiring.flipped(self.scan), table.scan)
        request, wait = self.request, self.latency + self.turnaround - 1
        m.d.comb += [
            request.ready.eq(1),
            table.read.valid.eq(request.valid),
            table.read.p.address.eq(request.p.address),
            self.data.eq(table.data),
            table.write.valid.eq(delay(m, request.valid & request.p.write, wait)),
            table.write.p.address.eq(delay(m, request.p.address, wait, reset_less=True)),
            table.write.p.word.eq(self.update),
        ]
        return m


class SharedRam(wiring.Elaboratable):
    """One single-port memory, such as the iCE40's SPRAM, divided among users who take turns.

    A write takes the port from a read, so an update costs two cycles a word. The memory powers up
    holding anything, and the host must load it.
    """

    TURNAROUND = 1

    def __init__(self, width: int, depth: int) -> None:
        self._width, self._depth = width, depth
        self._parts: list[tuple[Ram, int]] = []
        self._init: list[int] = []

    def divide(
        self, region: Region, lanes: int, turnaround: int, state: State | None = None
    ) -> Ram:
        """Set aside room for `region`. Only in a simulation can it start out holding `state`."""
        part = Ram(region, lanes, turnaround)
        if turnaround != self.TURNAROUND or part.width > self._width:
            raise BnnbotError(f"a single-port RAM cannot hold {', '.join(region.fields)}")
        self._parts.append((part, len(self._init)))
        self._init += initial_words(region, lanes, state) or [0] * part.depth
        if len(self._init) > self._depth:
            needed, room = (words * self._width >> 10 for words in (len(self._init), self._depth))
            raise BnnbotError(f"the synapses need {needed} kbit of single-port RAM, of {room}")
        return part

    def elaborate(self, platform: object) -> Module:
        m = Module()
        parts = [part for part, _ in self._parts]
        word = Signal(self._width, reset_less=True)
        due = Signal()
        scan = parts[0].scan  # All scan ports carry the same signals, `selected` apart.
        scanning = any_of(part.scan.selected for part in parts)

        updates = []
        for part in parts:
            request = part.request
            m.d.comb += [
                request.ready.eq(~due),
                part.data.eq(word),
                part.scan.outgoing.eq(word[:8]),
            ]
            taken = request.valid & request.ready & request.p.write
            updates.append(delay(m, taken, READ_LATENCY + self.TURNAROUND - 1))
        m.d.sync += due.eq(any_of(updates))

        address = Signal(range(self._depth), reset_less=True)
        base = any_of(gated(start, part.scan.selected) for part, start in self._parts)
        wanted = register(m, gated(scan.address, scanning) + base) | any_of(
            gated(part.request.p.address + start, part.request.valid) for part, start in self._parts
        )
        returning = delay(m, address, READ_LATENCY + self.TURNAROUND - 1, reset_less=True)
        m.d.sync += address.eq(Mux(due, returning, wanted))

        source = any_of(gated(p.update, delay(m, u)) for p, u in zip(parts, updates, strict=True))
        source |= gated(self._rotated(word), scanning & scan.shift)
        writing = delay(m, due | scanning & (scan.shift | scan.clear))

        m.submodules.single_port = memory = _SinglePort(self._width, self._depth, self._init)
        m.d.comb += [
            memory.address.eq(address),
            memory.writing.eq(writing),
            memory.written.eq(register(m, source)),
        ]
        m.d.sync += word.eq(memory.read)
        return m

    def _rotated(self, word: Bits) -> Bits:
        """`word` after a shift, with the new byte at the top of the selected part's width."""
        shifted = rotated(self._parts[0][0].scan, word)
        for part, _ in self._parts:
            if part.width < self._width:
                top = Mux(part.scan.selected, part.scan.incoming, shifted[part.width - 8 :][:8])
                shifted = Cat(shifted[: part.width - 8], top, shifted[part.width :])
        return shifted


class _SinglePort(wiring.Component):
    """A memory that on each cycle either reads or writes, in the form that synthesis infers."""

    address: Bits
    writing: Bits
    written: Bits
    read: Bits

    def __init__(self, width: int, depth: int, init: list[int]) -> None:
        self._memory = Memory(shape=width, depth=depth, init=init, attrs={"ram_style": "huge"})
        super().__init__(
            {
                "address": In(range(depth)),
                "writing": In(1),
                "written": In(width),
                "read": Out(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.memory = self._memory
        write, read = self._memory.write_port(), self._memory.read_port(domain="comb")
        m.d.comb += [
            write.addr.eq(self.address),
            write.data.eq(self.written),
            write.en.eq(self.writing),
            read.addr.eq(self.address),
            self.read.eq(register(m, read.data, ~self.writing)),
        ]
        return m
