"""A page of the ring, whose neurons vote where they are stored, and a shelf of such pages."""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth import Module, Mux
from amaranth.lib import data, enum, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.attention import WEIGHT_BITS
from bnnbot.golden.parts.episodic import VOTES, Kind
from bnnbot.golden.parts.votes import BIN_BITS, KERNEL, REACH
from bnnbot.hdl.episodic.distance import has_vote, kernel_entry
from bnnbot.hdl.episodic.tally import POLL_LATENCY, VOTE_CYCLES, Tally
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

COUNT_LAG = POLL_LATENCY + SHELF_PAGES.bit_length() - 1
"""The same from a poll to its total."""


class Op(enum.Enum, shape=3):
    """What pages can be told. The bus brings a word to store a cycle after its order."""

    READ = 0
    """Put the neuron in `row` of `page` on the bus. That row votes in the first `voters` pages."""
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


def voting_cycles(key_bits: int) -> int:
    """Cycles by which a poll must follow the last read that votes."""
    return READ_LAG + 1 + (key_bits // NIBBLE - 1).bit_length() + VOTE_CYCLES


class Page(wiring.Component):
    """Neurons in block RAM, and their distance from the key, which takes no XOR and no popcount.

    A table for each nibble of the key holds the weighted distance of all 16 nibbles from it.
    `neuron` comes 2 cycles after `reads`. One that `votes` then comes as a `vote`.
    """

    row: Bits
    bus: Bits
    reads: Bits
    votes: Bits
    writes: Bits
    tabulates: Bits
    neuron: Bits
    vote: Job

    def __init__(self, width: int, rows: int, neurons: Sequence[int]) -> None:
        self._rows, self._neurons = rows, neurons
        super().__init__(
            {
                "row": In(range(rows)),
                "bus": In(width),
                **dict.fromkeys(("reads", "votes", "writes", "tabulates"), In(1)),
                "neuron": Out(width),
                "vote": Out(job(bin=BIN_BITS, entry=range(KERNEL_ENTRIES))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        memory = Scratch(m, len(self.bus), self._rows, self._neurons)
        memory.write(self.row, self.bus, self.writes)
        neuron = register(m, memory.read(self.row, self.reads), delay(m, self.reads))
        m.d.comb += self.neuron.eq(neuron)

        pipe, shares = Pipeline(m, delay(m, self.votes, 2)), []
        for low in range(0, len(neuron) - 8, NIBBLE):
            table = Scratch(m, NIBBLE, 1 << NIBBLE, ram_style="distributed")
            table.write(self.row, self.bus[low : low + NIBBLE], self.tabulates)
            shares.append(table.read(neuron[low : low + NIBBLE], pipe.valid))
        beside = Pipeline(m, pipe.valid)
        pipe.stage()
        far = add_up(pipe, shares)
        landed, kind = beside.wait(pipe.stages, neuron[-8:][:BIN_BITS], neuron[-8:][BIN_BITS:])
        m.d.comb += [
            self.vote.valid.eq(pipe.valid & has_vote(kind, far)),
            self.vote.p.bin.eq(landed),
            self.vote.p.entry.eq(kernel_entry(kind, far)),
        ]
        return m


class Shelf(wiring.Component):
    """A few pages, from the one numbered `first`, and a cycle's length of the wires that join all.

    The `order`, the `bus` and the `total` of votes leave a cycle later as `next_order` and so on.
    Nothing else comes or goes, so a row of shelves has only short wires, however long it is.
    """

    order: Job
    bus: Bits
    total: Bits
    next_order: Job
    next_bus: Bits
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
        self._rows, self._first, self._pages, self._kernel = rows, first, pages, kernel
        total = VOTES.bits + 1 + (first + len(pages) - 1).bit_length()
        super().__init__(
            {
                "order": In(order),
                "bus": In(width),
                "total": In(total),
                "next_order": Out(order),
                "next_bus": Out(width),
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

        tabulates, choices, tallies = delay(m, told[Op.TABLES]), [], []
        for number, contents in enumerate(self._pages, self._first):
            page = m.submodules[f"page{number}"] = Page(len(self.bus), self._rows, contents.neurons)
            tally = m.submodules[f"tally{number}"] = Tally(ram_style=contents.tally_style)
            named, votes = given.page == number, given.voters > number
            if (number - self._first) % 2 == 0:  # A block RAM has two ports, so two pages share it.
                kernel = Scratch(m, KERNEL.bits, KERNEL_ENTRIES, self._kernel, ram_style="block")
                entry = register(m, Mux(told[Op.KERNEL], given.row[:7], page.vote.p.entry))
                kernel.write(entry, self.bus[-KERNEL.bits :], delay(m, told[Op.KERNEL]))
            else:
                entry = register(m, page.vote.p.entry)
            m.d.comb += [
                page.row.eq(order.row),
                page.bus.eq(self.bus),
                page.reads.eq(delay(m, told[Op.READ] & (named | votes))),
                page.votes.eq(delay(m, told[Op.READ] & votes)),
                page.writes.eq(delay(m, told[Op.WRITE] & named)),
                page.tabulates.eq(tabulates),
                tally.vote.valid.eq(page.vote.valid),
                tally.vote.p.bin.eq(page.vote.p.bin),
                tally.weight.eq(register(m, kernel.read(entry))),
                tally.poll.valid.eq(told[Op.COUNT]),
                tally.poll.p.bin.eq(given.row),
                tally.poll.p.clear.eq(1),
            ]
            choices.append((page.neuron, delay(m, told[Op.READ] & named, READ_LAG - 1)))
            tallies.append(tally.votes)

        choices.append((self.bus, ~any_of(chosen for _, chosen in choices)))
        m.d.comb += self.next_bus.eq(register(m, any_of(gated(w, delay(m, c)) for w, c in choices)))

        counting = Pipeline(m, delay(m, told[Op.COUNT], POLL_LATENCY))
        own = add_up(counting, tallies)
        (own,) = counting.wait(COUNT_LAG - POLL_LATENCY - counting.stages, own)
        m.d.comb += self.next_total.eq(counting.stage(self.total + own)[0])
        return m
