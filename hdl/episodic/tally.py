"""The votes for each bin, in a memory that takes one more on every cycle."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import VOTES
from bnnbot.golden.parts.votes import BIN_BITS, KERNEL
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Job, job

POLL = job(bin=BIN_BITS, clear=1)

POLL_LATENCY = 3

VOTE_CYCLES = 4
"""A vote is counted for any poll that comes this many cycles after it."""


class Tally(wiring.Component):
    """Adds to the bin of each `vote` the `weight` that follows it by 3 cycles.

    `poll` gives a bin's `votes` after `POLL_LATENCY`, and may `clear` them. Their top bit says that
    they have overflowed. `attrs` are for the memory.
    """

    vote: Job
    weight: Bits
    poll: Job
    votes: Bits

    def __init__(self, **attrs: str) -> None:
        self._attrs = attrs
        super().__init__(
            {
                "vote": In(job(bin=BIN_BITS)),
                "weight": In(KERNEL.bits),
                "poll": In(POLL),
                "votes": Out(VOTES.bits + 1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        vote, poll = self.vote, self.poll
        memory = Scratch(m, len(self.votes), 1 << BIN_BITS, (), **self._attrs)
        pipe = Pipeline(m, vote.valid | poll.valid)
        (address,) = pipe.stage(Mux(poll.valid, poll.p.bin, vote.p.bin))
        stored = memory.read(address, pipe.valid)
        (looked_up,) = pipe.stage(address)
        m.d.comb += self.votes.eq(pipe.stage(stored)[0])

        # The last three totals are not in the memory in time for that read.
        writes = delay(m, vote.valid | poll.valid & poll.p.clear, 2)
        ahead = [Cat(looked_up, writes)]
        for _ in range(3):
            ahead.append(register(m, ahead[-1]))
        total = Signal.like(self.votes)
        before, earlier = self.votes, [total, register(m, total)]
        earlier.append(register(m, earlier[-1]))
        for place, sum_ in reversed(list(zip(ahead[1:], earlier, strict=True))):
            before = Mux(register(m, place == Cat(looked_up, 1)), sum_, before)

        counts = delay(m, vote.valid, 3)
        before, weight = (register(m, gated(term, counts)) for term in (before, self.weight))
        added = before[:-1] + weight
        m.d.comb += total.eq(Cat(added[:-1], added[-1] | before[-1]))
        memory.write(ahead[2][:-1], total, ahead[2][-1])
        return m
