"""Neurons that vote one at a time: each one's distance from the key, and then the count."""

from amaranth import Cat, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import VOTES, Kind
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.state import Region, State
from bnnbot.hdl.episodic.distance import distance, has_vote, kernel_entry
from bnnbot.hdl.episodic.tally import POLL, Tally
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.memory.table import Table
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Job, job

LONGEST_COUNT = 19
"""No neuron takes more cycles than this to be counted."""


class Ballot(wiring.Component):
    """Adds `kernel[expert, kind, distance]` to the votes for a neuron's bin, a neuron a cycle.

    `poll` and `votes` are those of a `Tally`.
    """

    key: Bits
    weights: Bits
    expert: Bits
    neuron: Job
    poll: Job
    votes: Bits
    scan: Scan

    def __init__(
        self, key_bits: int, kernel: Region, state: State | None = None, weight_bits: int = 0
    ) -> None:
        self._kernel = Table(kernel, state=state)
        super().__init__(
            {
                "key": In(key_bits),
                "weights": In(weight_bits * key_bits),
                "expert": In(1),
                "neuron": In(job(key=key_bits, bin=BIN_BITS, kind=range(len(Kind)))),
                "poll": In(POLL),
                "votes": Out(VOTES.bits + 1),
                "scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.kernel = kernel = self._kernel
        wiring.connect(m, wiring.flipped(self.scan), kernel.scan)
        m.submodules.tally = tally = Tally()
        wiring.connect(m, wiring.flipped(self.poll), tally.poll)
        neuron = self.neuron.p

        pipe = Pipeline(m, self.neuron.valid)
        far = distance(pipe, neuron.key ^ self.key, self.weights)
        kind, voted = Pipeline(m, self.neuron.valid).wait(pipe.stages, neuron.kind, neuron.bin)
        pipe.valid &= has_vote(kind, far)
        entry = Cat(kernel_entry(kind, far), self.expert)
        m.d.comb += [kernel.read.valid.eq(pipe.valid), kernel.read.p.address.eq(entry)]
        m.d.comb += [
            tally.vote.valid.eq(pipe.valid),
            tally.vote.p.bin.eq(voted),
            tally.weight.eq(kernel.data),
            self.votes.eq(tally.votes),
        ]
        return m
