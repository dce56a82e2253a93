"""From the episodic layer's votes to scores: spread by the target's width, on top of a prior."""

from amaranth import Cat, Module, Mux, Shape, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import BOXES, VOTES
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import delay, position, register
from bnnbot.hdl.logic.selection import gated, lookup
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, count_out
from bnnbot.hdl.streams import Job, Vector, job, vector

_TAPS = 4
RUN_UP = max(wide + narrow for wide, narrow in BOXES)
"""How far a vote can spread, and so how many bins early the sums must start."""


def score_shape(prior: Shape) -> Shape:
    """What holds any smoothed votes on top of a `prior`."""
    most = VOTES.most * max((2 * wide + 1) * (2 * narrow + 1) for wide, narrow in BOXES)
    return Shape.cast(range(-(1 << prior.width), most + (1 << prior.width)))


class Smoother(wiring.Component):
    """Sends `prior + smooth(votes)` for each bin, at 4 cycles a bin after a run-up of 22 bins.

    Two running sums spread a vote into a trapezoid, whose second difference is four spikes. So it
    polls four bins, adds them into a slope, and adds the slope into the score: no multiplier, and
    no buffer. `votes` answers `poll` after `poll_latency` cycles. `priors` are kept until replaced.
    """

    priors: Vector
    smooth: Job
    poll: Job
    votes: Bits
    scores: Vector

    def __init__(self, aims: int, prior: Shape, poll_latency: int) -> None:
        self._aims, self._poll_latency = aims, poll_latency
        self.shape = score_shape(prior)
        super().__init__(
            {
                "priors": In(vector(prior)),
                "smooth": In(job(width=range(len(BOXES)))),
                "poll": Out(job(bin=BIN_BITS)),
                "votes": In(VOTES.bits),
                "scores": Out(vector(self.shape)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        aims, begins = self._aims, self.smooth.valid
        priors = Scratch(m, self.priors.p.value.shape(), aims)
        index = position(m, self.priors.valid, self.priors.p.last, aims)
        priors.write(index, self.priors.p.value, self.priors.valid)

        # The taps that take the score from one bin to the next: added, twice taken away, added.
        taps = [t - RUN_UP - 1 for p, q in BOXES for t in (p + q + 1, p - q, q - p, -p - q - 1)]
        width = register(m, self.smooth.p.width, begins)
        pipe, count = count_out(m, begins, _TAPS * (aims + RUN_UP))
        tap = count[:2]
        step, offset, minus, ends = pipe.stage(
            count[2:], lookup(taps, Cat(tap, width)), tap[0] ^ tap[1], tap.all()
        )
        polled, minus, ends = pipe.stage(step + offset, minus, ends)
        m.d.comb += [self.poll.valid.eq(pipe.valid), self.poll.p.bin.eq(polled)]
        inside = ~polled[-1] & less(polled, aims)
        inside, minus, ends = pipe.wait(self._poll_latency, inside, minus, ends)
        votes = gated(self.votes, inside)
        term, minus, ends = pipe.stage(Mux(minus, -1 - votes, votes), minus, ends)

        slope = Signal(signed(VOTES.bits + 5), reset_less=True)
        spread = Signal(self.shape, reset_less=True)
        with m.If(pipe.valid):
            m.d.sync += slope.eq(slope + term + minus)  # A negation is a complement and a carry.
        pipe.valid &= ends
        pipe.stage()
        with m.If(pipe.valid):
            m.d.sync += spread.eq(spread + slope)
        bins = Signal(signed(BIN_BITS + 2), reset_less=True)
        with m.If(pipe.valid):
            m.d.sync += bins.eq(bins + 1)
        with m.If(delay(m, begins)):
            m.d.sync += [slope.eq(0), spread.eq(0), bins.eq(-RUN_UP)]

        pipe.valid &= ~bins[-1]
        prior = priors.read(bins)
        pipe.stage()
        pipe.emit(self.scores, pipe.stage(spread + prior)[0])
        return m
