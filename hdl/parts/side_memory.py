"""The side memory: a small ring of one-shot neurons beside the learner, with keys of its own."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.network import SIDE_KEY_BITS
from bnnbot.golden.parts.side_memory import AGE_BITS, KEY_BYTES, SIDE_VOTES, side_regions
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.state import State
from bnnbot.golden.tick import SIDE_BINS
from bnnbot.hdl.episodic.ballot import Ballot
from bnnbot.hdl.episodic.tally import POLL_LATENCY, VOTE_CYCLES
from bnnbot.hdl.episodic.voice import hear
from bnnbot.hdl.logic.registers import delay
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.scan import SCAN, scan_registers
from bnnbot.hdl.memory.table import READ_LATENCY, Table
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, job

SIDE_LANES = {"side_neurons": KEY_BYTES + 1, "side_cursor": 1, "side_kernel": 1, "side_votes": 1}
"""Each region's lanes. Its scan port has its name."""


class SideMemory(wiring.Component):
    """The ring and its `Ballot`. Each job ends with `done`, and `key` must hold still until then.

    `teach` rewrites the oldest neuron if the memory `learns`, in 2 cycles. `consult` counts a
    neuron a cycle, newest first, and leaves the votes in their region: 160 cycles more in all.
    """

    key: Bits
    learns: Bits
    teach: Job
    consult: Job
    done: Bits

    def __init__(self, neurons: int, state: State | None = None) -> None:
        regions = side_regions(neurons)
        self._neurons = Table(regions["side_neurons"], SIDE_LANES["side_neurons"], state)
        self._ballot = Ballot(regions["side_kernel"], state)
        self._votes = Table(regions["side_votes"], state=state)
        self._cursor = Signal(range(neurons), init=int(state["side_cursor"][0]) if state else 0)
        super().__init__(
            {
                "key": In(SIDE_KEY_BITS),
                "learns": In(1),
                "teach": In(job(bin=BIN_BITS)),
                "consult": In(job()),
                "done": Out(1),
                **dict.fromkeys(regions, In(SCAN)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.neurons = neurons = self._neurons
        m.submodules.ballot = ballot = self._ballot
        m.submodules.votes = votes = self._votes
        cursor = self._cursor

        recruits = self.teach.valid & self.learns
        m.d.sync += cursor.eq(cursor + recruits)
        m.d.comb += [
            neurons.write.valid.eq(recruits),
            neurons.write.p.address.eq(cursor),
            neurons.write.p.word.eq(Cat(self.key, self.teach.p.bin, 1)),
        ]

        # The tally is polled twice: to clear it before the count, and to copy it after.
        counted, copying = Signal(), Signal()
        polls, polled = count_out(m, self.consult.valid | counted, SIDE_BINS)
        m.d.sync += copying.eq(counted | copying & ~self.done)
        walk, age = count_out(m, polls.last & ~copying, neurons.depth)
        m.d.comb += [
            ballot.poll.valid.eq(polls.valid),
            ballot.poll.p.bin.eq(polled),
            ballot.poll.p.clear.eq(~copying),
            neurons.read.valid.eq(walk.valid),
            neurons.read.p.address.eq(cursor + ~age),
        ]
        (row,) = walk.wait(READ_LATENCY, 1 + sum(age[bits:].any() for bits in AGE_BITS))
        output = neurons.data[SIDE_KEY_BITS:]
        neuron = Cat(neurons.data[: SIDE_KEY_BITS + BIN_BITS], gated(row[:2], output[BIN_BITS]))
        hearing = Pipeline(m, walk.valid, walk.last)
        m.d.comb += ballot.voice.payload.eq(hear(hearing, neuron, self.key, Cat()))
        m.d.comb += [
            ballot.voice.valid.eq(hearing.valid),
            counted.eq(delay(m, hearing.last, VOTE_CYCLES)),
        ]

        polls.wait(POLL_LATENCY)
        overflows = ballot.votes[SIDE_VOTES.bits :].any()
        m.d.comb += [
            votes.write.valid.eq(polls.valid & copying),
            votes.write.p.address.eq(polls.position(SIDE_BINS)),
            votes.write.p.word.eq(Mux(overflows, SIDE_VOTES.most, ballot.votes)),
            self.done.eq(delay(m, self.teach.valid | polls.last & copying, 2)),
        ]

        cursor_scan = scan_registers(m, Cat(cursor, Signal(-len(cursor) % 8)))
        ports = neurons.scan, cursor_scan, ballot.scan, votes.scan
        for name, port in zip(SIDE_LANES, ports, strict=True):
            wiring.connect(m, wiring.flipped(getattr(self, name)), port)
        return m
