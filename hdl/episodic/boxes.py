"""The smoothing of votes that come a bin a cycle: two running sums, on top of a prior."""

from amaranth import Module, Shape, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import BOXES, VOTES
from bnnbot.hdl.episodic.smoother import RUN_UP, score_shape
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import delay, position, register
from bnnbot.hdl.logic.selection import gated, lookup
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Vector, vector


class Boxes(wiring.Component):
    """Sends `prior + smooth(votes)` for each bin: a `Smoother` at 4 times the speed.

    A bin's score comes 9 cycles after the last vote that reaches it, for a target of `width`.
    `priors` are kept until replaced. `votes` must come on consecutive cycles.
    """

    width: Bits
    priors: Vector
    votes: Vector
    scores: Vector

    def __init__(self, aims: int, prior: Shape) -> None:
        self._aims, self.shape = aims, score_shape(prior)
        super().__init__(
            {
                "width": In(range(len(BOXES))),
                "priors": In(vector(prior)),
                "votes": In(vector(VOTES.bits)),
                "scores": Out(vector(self.shape)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        aims, votes = self._aims, self.votes
        priors = Scratch(m, self.priors.p.value.shape(), aims)
        index = position(m, self.priors.valid, self.priors.p.last, aims)
        priors.write(index, self.priors.p.value, self.priors.valid)

        # The sums run on past the last bin, with no votes, for as far as one can reach.
        reach = register(m, lookup([wide + narrow for wide, narrow in BOXES], self.width))
        running, ends = Signal(), Signal()
        begins = votes.valid & ~delay(m, votes.valid)
        moves = begins | running
        step = position(m, moves, ends, aims + RUN_UP)
        m.d.comb += ends.eq(running & (step == register(m, reach + (aims - 1))))
        m.d.sync += running.eq(moves & ~ends)

        pipe = Pipeline(m, moves, ends, begins)
        sums, scored = pipe.stage(gated(votes.p.value, votes.valid), ~less(step, reach))
        for halves in zip(*BOXES, strict=True):
            sums = self._box(pipe, sums, [2 * half + 1 for half in halves])
        pipe.valid &= delay(m, scored, pipe.stages - 1)
        prior = priors.read(pipe.position(aims))
        (sums,) = pipe.stage(sums)
        pipe.emit(self.scores, pipe.stage(sums + prior)[0])
        return m

    def _box(self, pipe: Pipeline, terms: Bits, lengths: list[int]) -> Bits:
        """The sum of the last few `terms`: as many as `lengths` has for the width."""
        m, depth = pipe.m, 1 << max(lengths).bit_length()
        length = register(m, lookup(lengths, self.width))
        line = Scratch(m, len(terms), depth, ram_style="distributed")
        place, filled = pipe.position(depth), Signal()
        line.write(place, terms, pipe.valid)
        with m.If(pipe.valid):
            m.d.sync += filled.eq((filled | (place == length)) & ~pipe.last)
        leaving = line.read((place - length)[: len(place)])
        terms, leaves = pipe.stage(terms, filled | (place == length))
        (change,) = pipe.stage(terms - gated(leaving, leaves))
        total = Signal(len(terms) + len(place), reset_less=True)
        with m.If(pipe.valid):
            m.d.sync += total.eq(gated(total, ~pipe.first) + change)
        pipe.stage()
        return total
