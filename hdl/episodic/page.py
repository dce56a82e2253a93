"""A page of the ring, whose neurons vote where they are stored, and a shelf of such pages."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.attention import WEIGHT_BITS
from bnnbot.golden.parts.episodic import VOTES, Kind
from bnnbot.golden.parts.votes import KERNEL, REACH
from bnnbot.hdl.episodic.tally import POLL_LATENCY, Tally
from bnnbot.hdl.episodic.voice import VOICE, voice
from bnnbot.hdl.logic.popcount import add_up
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.logic.selection import any_of, gated
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Job, job

NIBBLE = 4
"""Bits of a key that one table looks up, and of the distance that it gives: an ECP5's LUT RAM."""

assert NIBBLE * ((1 << WEIGHT_BITS) - 1) < 1 << NIBBLE

SHELF_PAGES = 4

KERNEL_ENTRIES = len(Kind) * REACH
"""Pages count for the slow expert, whose half of the kernel is the first."""

READ_LAG = 3
"""Cycles from a read's order at a shelf to its neuron on that shelf's bus."""

COUNT_LAG = 1 + POLL_LATENCY + SHELF_PAGES.bit_length() - 1
"""The same from a poll to its total."""


class Op(Enum):
    """What pages can be told. The bus brings a word to store a cycle after its order."""

    READ = 0
    """Pass on the neuron in `row` of `page`, and its voice. That row votes in `voters` pages."""
    WRITE = 1
    """Store the bus in `row` of `page`."""
    TABLES = 2
    """Store each nibble of the bus in `row` of its table."""
    KERNEL = 3
    """Store the top of the bus in `row` of the kernel."""
    COUNT = 4
    """Add the votes for the bin `row` to the total, and clear them."""


class Contents(NamedTuple):
    """A page's neurons at power-on, and the kind of memory for its tally."""

    neurons: Sequence[int]
    tally_style: str


def order_port(rows: int, pages: int) -> wiring.Signature:
    """Orders for `pages` pages. The page after the last is none."""
    places = range(pages + 1)
    return job(op=Op, row=range(max(rows, KERNEL_ENTRIES)), page=places, voters=places)


def voice_lag(width: int) -> int:
    """Cycles by which the voice of a neuron of `width` bits follows the neuron."""
    return 2 + ((width - 8) // NIBBLE - 1).bit_length()


class Page(wiring.Component):
    """Neurons in block RAM, and their distance from the key, which takes no XOR and no popcount.

    A table for each nibble of the key holds the weighted distance of all 16 nibbles from it.
    `neuron` comes 2 cycles after `reads`, and its `voice` after `voice_lag` more.
    """

    row: Bits
    bus: Bits
    reads: Bits
    writes: Bits
    tabulates: Bits
    neuron: Bits
    voice: data.View

    def __init__(self, width: int, rows: int, neurons: Sequence[int]) -> None:
        self._rows, self._neurons = rows, neurons
        super().__init__(
            {
                "row": In(range(rows)),
                "bus": In(width),
                **dict.fromkeys(("reads", "writes", "tabulates"), In(1)),
                "neuron": Out(width),
                "voice": Out(VOICE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        memory = Scratch(m, len(self.bus), self._rows, self._neurons)
        memory.write(self.row, self.bus, self.writes)
        neuron = register(m, memory.read(self.row, self.reads), delay(m, self.reads))
        m.d.comb += self.neuron.eq(neuron)

        pipe, shares = Pipeline(m, delay(m, self.reads, 2)), []
        for low in range(0, len(neuron) - 8, NIBBLE):
            table = Scratch(m, NIBBLE, 1 << NIBBLE, ram_style="distributed")
            table.write(self.row, self.bus[low : low + NIBBLE], self.tabulates)
            shares.append(table.read(neuron[low : low + NIBBLE], pipe.valid))
        beside = Pipeline(m, pipe.valid)
        pipe.stage()
        far = add_up(pipe, shares)
        said = voice(m, far, *beside.wait(pipe.stages, neuron[-8:]))
        m.d.comb += self.voice.eq(pipe.stage(said)[0])
        return m


class Shelf(wiring.Component):
    """A few pages, from the one numbered `first`, and a cycle's length of the wires that join all.

    The `order`, the `bus`, a `voice` and the `total` of votes leave a cycle later, as `next_...`.
    Nothing else comes or goes, so a row of shelves has only short wires, however long it is.
    """

    order: Job
    bus: Bits
    voice: Bits
    total: Bits
    next_order: Job
    next_bus: Bits
    next_voice: Bits
    next_total: Bits

    def __init__(
        self,
        order: wiring.Signature,
        width: int,
        rows: int,
        first: int,
        pages: Sequence[Contents],
        kernel: Sequence[int],
    ) -> None:
        self._rows, self._first, self._pages, self._weights = rows, first, pages, kernel
        total = VOTES.bits + 1 + (first + len(pages) - 1).bit_length()
        super().__init__(
            {
                "order": In(order),
                "bus": In(width),
                "voice": In(VOICE.size),
                "total": In(total),
                "next_order": Out(order),
                "next_bus": Out(width),
                "next_voice": Out(VOICE.size),
                "next_total": Out(total),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        given = self.order.payload
        order: data.View = given.shape()(register(m, given, self.order.valid))
        m.d.comb += self.next_order.valid.eq(delay(m, self.order.valid))
        m.d.comb += self.next_order.payload.eq(order)
        told = {op: self.order.valid & (given.op == op) for op in Op}

        pages = [self._page(m, number, order.row, told) for number in range(len(self._pages))]
        tallies = [self._tally(m, number, page, told) for number, page in enumerate(pages)]
        for first in range(0, len(pages), 2):  # A block RAM has two ports, so two pages share it.
            self._kernel(m, pages[first : first + 2], tallies[first : first + 2], told[Op.KERNEL])

        named = [told[Op.READ] & (given.page == self._first + n) for n in range(len(pages))]
        chosen = delay(m, Cat(*named, ~any_of(named)), READ_LAG)
        buses = *(page.neuron for page in pages), self.bus
        m.d.comb += self.next_bus.eq(register(m, any_of(map(gated, buses, chosen))))
        chosen = delay(m, chosen, voice_lag(len(self.bus)))
        voices = *(Value.cast(page.voice) for page in pages), self.voice
        m.d.comb += self.next_voice.eq(register(m, any_of(map(gated, voices, chosen))))

        counting = Pipeline(m, delay(m, told[Op.COUNT], 1 + POLL_LATENCY))
        own = add_up(counting, [tally.votes for tally in tallies])
        (own,) = counting.wait(COUNT_LAG - 1 - POLL_LATENCY - counting.stages, own)
        m.d.comb += self.next_total.eq(counting.stage(self.total + own)[0])
        return m

    def _page(self, m: Module, number: int, row: Bits, told: Mapping[Op, Bits]) -> Page:
        given, place = self.order.p, self._first + number
        page = Page(len(self.bus), self._rows, self._pages[number].neurons)
        m.submodules[f"page{number}"] = page
        m.d.comb += [
            page.row.eq(row),
            page.bus.eq(self.bus),
            page.reads.eq(
                delay(m, told[Op.READ] & ((given.page == place) | (given.voters > place)))
            ),
            page.writes.eq(delay(m, told[Op.WRITE] & (given.page == place))),
            page.tabulates.eq(delay(m, told[Op.TABLES])),
        ]
        return page

    def _tally(self, m: Module, number: int, page: Page, told: Mapping[Op, Bits]) -> Tally:
        m.submodules[f"tally{number}"] = tally = Tally(ram_style=self._pages[number].tally_style)
        votes = told[Op.READ] & (self.order.p.voters > self._first + number)
        votes = delay(m, votes, READ_LAG + voice_lag(len(self.bus)))
        m.d.comb += [
            tally.vote.valid.eq(votes & (page.voice.kind != Kind.NONE)),
            tally.vote.p.bin.eq(page.voice.bin),
            tally.poll.valid.eq(delay(m, told[Op.COUNT])),
            tally.poll.p.bin.eq(self.next_order.p.row),
            tally.poll.p.clear.eq(1),
        ]
        return tally

    def _kernel(self, m: Module, pages: list[Page], tallies: list[Tally], writes: Bits) -> None:
        kernel = Scratch(m, KERNEL.bits, KERNEL_ENTRIES, self._weights, ram_style="block")
        entries = [Cat(page.voice.distance, page.voice.kind) for page in pages]
        writes, row = delay(m, writes), self.next_order.p.row[: len(entries[0])]
        entries = [register(m, e) for e in (Mux(writes, row, entries[0]), *entries[1:])]
        kernel.write(entries[0], self.next_bus[-KERNEL.bits :], delay(m, writes))
        for entry, tally in zip(entries, tallies, strict=True):
            m.d.comb += tally.weight.eq(register(m, kernel.read(entry)))
