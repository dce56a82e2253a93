"""The ring's neurons as chains of shelves, in which every page is searched at once."""

from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.attention import EVERY
from bnnbot.golden.parts.episodic import episodic_regions
from bnnbot.golden.rules.recall_network import RecallNetwork
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.page import (
    COUNT_LAG,
    KERNEL_ENTRIES,
    READ_LAG,
    SHELF_PAGES,
    Contents,
    Op,
    Shelf,
    order_port,
    voice_lag,
)
from bnnbot.hdl.episodic.voice import VOICE
from bnnbot.hdl.fabric import Paging
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.popcount import add_up
from bnnbot.hdl.logic.registers import between, delay, register
from bnnbot.hdl.memory.scan import SCAN, Scan, rotated
from bnnbot.hdl.memory.table import initial_words
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Job, job

_LOW = EVERY.bit_length() - 1
_LEAD = 3
"""Cycles from an order to the first shelf of each chain."""


class Pages(wiring.Component):
    """Takes an `order` a cycle: an `Op`, the `slot` or row that it is for, and any `word` to store.

    A slot's low bits are its row. Its chain is its next bits XOR the bits that tell one lesson's
    neuron from the next. So consecutive slots are in different rows, and all pass during one
    search, while neighbours in a lesson are in different chains, and can be read together.

    A read gives the `neuron` in `slot` after `latency` cycles, and `voices` after `voice_latency`:
    its own, and then those of `slot ^ EVERY` and so on for each other chain. If the read `votes`,
    only the first is right, and every slot in that row below `used` votes too. `total` comes
    `count_latency` cycles after its order.

    The pages' copies of the kernel are written with it, by overhearing `kernel_scan`.
    """

    order: Job
    word: Bits
    used: Bits
    neuron: Bits
    voices: Bits
    total: Bits
    scan: Scan
    kernel_scan: Scan

    def __init__(self, network: RecallNetwork, paging: Paging, state: State | None = None) -> None:
        self._paging, self._width = paging, 8 * (network.key_bytes + 1)
        regions = episodic_regions(network)
        self._neurons = initial_words(regions["episodes"], network.key_bytes + 1, state)
        self._kernel = initial_words(regions["kernel"], 1, state)[:KERNEL_ENTRIES]
        self._shelves = -(-paging.pages // SHELF_PAGES)
        self.latency = _LEAD + self._shelves + READ_LAG + 2
        self.voice_latency = self.latency + voice_lag(self._width)
        self.count_latency = _LEAD + self._shelves + COUNT_LAG + paging.chains.bit_length()
        self._port = job(op=Op, slot=range(max(paging.slots, KERNEL_ENTRIES)), votes=1)
        super().__init__(
            {
                "order": In(self._port),
                "word": In(self._width),
                "used": In(range(paging.slots + 1)),
                "neuron": Out(self._width),
                "voices": Out(paging.chains * VOICE.size),
                "total": Out(32),
                "scan": In(SCAN),
                "kernel_scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        chains = self._paging.chains
        given, scanned, word = self.order, *self._scan(m)
        order = given.payload.shape()(register(m, Mux(given.valid, given.payload, scanned.payload)))
        valid = delay(m, given.valid | scanned.valid)
        word = register(m, Mux(given.valid, self.word, word), given.valid | scanned.valid)
        word = register(m, word)

        own = self._chain_of(order.slot)
        ends = [
            self._chain(m, n, self._orders(m, n, valid, order, own), word) for n in range(chains)
        ]

        buses, voices, totals = zip(*ends, strict=True)
        reads = Pipeline(m, valid & (order.op == Op.READ))
        (own,) = reads.wait(self.latency - 3, own)
        hears = Pipeline(m, reads.valid)
        chosen, *neurons = reads.stage(own, *buses)
        m.d.comb += self.neuron.eq(reads.stage(Array(neurons)[chosen])[0])
        (own,) = hears.wait(self.voice_latency - self.latency, own)
        own, *heard = hears.stage(own, *voices)
        in_order = hears.stage(*(Array(heard)[own ^ n] for n in range(chains)))
        m.d.comb += self.voices.eq(Cat(in_order))

        lag = self.count_latency - chains.bit_length() - 1
        counts = Pipeline(m, delay(m, valid & (order.op == Op.COUNT), lag))
        m.d.comb += self.total.eq(add_up(counts, counts.stage(*totals)))
        return m

    def _chain_of(self, slot: Bits) -> Bits:
        bits, row_bits = self._paging.chain_bits, self._paging.row_bits
        return slot[_LOW : _LOW + bits] ^ slot[row_bits : row_bits + bits]

    def _orders(self, m: Module, chain: int, valid: Bits, order: data.View, own: Bits) -> Job:
        """What one chain is told, 2 cycles later."""
        paging = self._paging
        bits, row_bits = paging.chain_bits, paging.row_bits
        slot, stripe = order.slot, row_bits + bits
        reads = order.op == Op.READ
        # What the bits in which the chains differ must be, for this slot's neighbour in this chain.
        neighbour = Cat(slot[:_LOW], (slot[row_bits:stripe] ^ chain)[:bits], slot[_LOW + bits :])
        offset = Cat(slot[:row_bits], (slot[_LOW : _LOW + bits] ^ chain)[:bits])
        asked = (own == chain) | reads & ~order.votes

        pipe = Pipeline(m, valid)
        op, row, page, votes, one_more = pipe.stage(
            order.op,
            Mux(reads & ~order.votes, neighbour, slot),
            Mux(asked, slot[stripe:], paging.pages),
            order.votes,
            less(offset, self.used[:stripe]),
        )
        voters = Mux(votes, self.used[stripe:] + one_more, 0)
        told: Job = order_port(paging.rows, paging.pages).create(path=(f"chain{chain}",))
        fields = told.p.op, told.p.row, told.p.page, told.p.voters
        values = pipe.stage(op, row, page, voters)
        m.d.comb += [field.eq(value) for field, value in zip(fields, values, strict=True)]
        m.d.comb += told.valid.eq(pipe.valid)
        return told

    def _chain(self, m: Module, chain: int, order: Job, word: Bits) -> tuple[Bits, Bits, Bits]:
        """Add one chain's shelves. Return the bus, the voice and the total at its end."""
        paging = self._paging
        port = order_port(paging.rows, paging.pages)
        voice = total = Value.cast(0)
        bus = register(m, register(m, word))
        for first in range(0, paging.pages, SHELF_PAGES):
            pages = range(first, min(first + SHELF_PAGES, paging.pages))
            contents = [self._contents(chain, page) for page in pages]
            shelf = Shelf(port, self._width, paging.rows, first, contents, self._kernel)
            m.submodules[f"chain{chain}_shelf{first // SHELF_PAGES}"] = shelf
            m.d.comb += [shelf.order.valid.eq(order.valid), shelf.order.payload.eq(order.payload)]
            m.d.comb += [shelf.bus.eq(bus), shelf.voice.eq(voice), shelf.total.eq(total)]
            order, bus = shelf.next_order, shelf.next_bus
            voice, total = shelf.next_voice, shelf.next_total
        return bus, voice, total

    def _contents(self, chain: int, page: int) -> Contents:
        chains, rows = self._paging.chains, self._paging.rows
        slots = (
            (page * chains + (chain ^ row >> _LOW) % chains) * rows + row for row in range(rows)
        )
        held = self._neurons + [0] * (self._paging.slots - len(self._neurons))
        in_block = page * chains + chain < self._paging.block_tallies
        return Contents(
            [held[slot] for slot in slots] if self._neurons else [],
            "block" if in_block else "distributed",
        )

    def _scan(self, m: Module) -> tuple[Job, Bits]:
        """The orders by which the host reaches the neurons and the kernel, and their word.

        It rotates a copy, which is fetched at each new address or stored after each shift.
        """
        scan, kernel = self.scan, self.kernel_scan
        word = Signal(self._width, reset_less=True)
        order: Job = self._port.create()
        heard = kernel.selected & kernel.writing & less(kernel.address, KERNEL_ENTRIES)
        address = register(m, scan.address, scan.selected | kernel.selected)
        moved = delay(m, scan.selected & (~delay(m, scan.selected) | (address != scan.address)))
        fetches = moved & scan.selected & ~scan.writing
        arrives = delay(m, fetches, self.latency)
        m.d.comb += scan.waiting.eq(between(m, fetches, arrives))

        changes = scan.shift | scan.clear
        with m.If(arrives):
            m.d.sync += word.eq(self.neuron)
        with m.Elif(changes & (scan.selected | kernel.selected)):
            m.d.sync += word.eq(Mux(scan.clear, 0, rotated(scan, word)))
        stores = delay(m, changes & scan.selected & scan.writing)
        copies = delay(m, changes & delay(m, heard))
        m.d.comb += [
            scan.outgoing.eq(word),
            order.valid.eq(fetches | stores | copies),
            order.p.op.eq(Mux(copies, Op.KERNEL, Mux(stores, Op.WRITE, Op.READ))),
            order.p.slot.eq(address),
        ]
        return order, word
