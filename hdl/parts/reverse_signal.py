"""The reverse signal: reward less its prediction, sent to the hidden layer through random signs."""

from typing import NamedTuple

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.generator import NOISE_BITS
from bnnbot.golden.parts.reverse import CERTAIN
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.popcount import add_up
from bnnbot.hdl.logic.registers import between, delay, position, register
from bnnbot.hdl.logic.selection import at_most_one, gated, lowest_bit, lowest_place
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.parts.generator import NOISE, draws
from bnnbot.hdl.parts.reverse import feedback_bits
from bnnbot.hdl.parts.reward import ERROR
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Job, Stream, Vector, ended, job, vector
from bnnbot.hdl.synapses.ports import side_by_side

WANTED_LATENCY = 2

MOST_LANES = 16


class Run(NamedTuple):
    """Whose run it is, as a mask within the row, whether it is anyone's, and where it lies."""

    volunteer: Bits
    draws: Bits
    ends_row: Bits
    in_last_row: Bits


class ReverseSignal(wiring.Component):
    """Turns the readout's `errors` into a factor of -1, 0 or 1 for each hidden neuron.

    First `traces` pass, `abreast` neurons a cycle with a draw for each, and some neurons volunteer.
    `WANTED_LATENCY` cycles later, or one more if they are several, `wanted` says whether any has.
    Once the errors have come too, `signal` sends the factors, as many abreast, and is `busy`
    meanwhile. Such a row takes a cycle if it has no volunteer. Each volunteer takes a draw, and a
    cycle for each error, or for each `MOST_LANES` of them if neurons are abreast.

    It asks for only one draw a cycle, so whoever sends several traces must draw for them.
    """

    chance: Bits
    noise: Stream[Bits]
    traces: Vector
    wanted: Bits
    errors: Vector
    signal: Job
    factors: Vector
    busy: Bits

    def __init__(self, aims: int, neurons: int, abreast: int = 1) -> None:
        self._aims, self._neurons, self._abreast = aims, neurons, abreast
        self._lanes = min(aims, MOST_LANES) if abreast > 1 else 1
        self._beats = -(-aims // self._lanes)
        super().__init__(
            {
                "chance": In(NOISE_BITS),
                "noise": In(NOISE),
                "traces": In(vector(abreast)),
                "wanted": Out(1),
                "errors": In(vector(ERROR)),
                "signal": In(job()),
                "factors": Out(vector(side_by_side(signed(2), abreast))),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pipe, beat, neuron, run = self._walk(m, self._volunteers(m))
        beside = Pipeline(m, pipe.valid)
        signal = self._projection(pipe, beat, neuron)
        run = Run(*beside.wait(pipe.stages, *run))

        out = Pipeline(m, pipe.valid & pipe.last, run.in_last_row)
        m.d.comb += self.noise.ready.eq(self.traces.valid | out.valid & run.draws)
        lot = self.noise.payload[: CERTAIN.bit_length() - 1]
        rises, falls, volunteer, ends_row = out.stage(
            less(lot, signal), (lot + signal)[-1], run.volunteer, run.ends_row
        )
        so_far = Signal(2 * self._abreast)
        factors = so_far | Cat(gated(Cat(rises | falls, falls), bit) for bit in volunteer)
        with m.If(out.valid):
            m.d.sync += so_far.eq(gated(factors, ~ends_row))
        out.valid &= ends_row
        out.emit(self.factors, *out.stage(factors))
        m.d.comb += self.busy.eq(between(m, self.signal.valid, ended(self.factors)))
        return m

    def _volunteers(self, m: Module) -> Scratch:
        """Draw lots as the traces pass, and keep each neuron's."""
        traces, abreast, first = self.traces, self._abreast, Signal(init=1)
        kept = Scratch(m, abreast, self._neurons // abreast)
        pipe = Pipeline(m, traces.valid, traces.p.last)
        fired, *lots = pipe.wait(
            abreast > 1, traces.p.value, *draws(m, self.noise.payload, abreast)
        )
        (chosen,) = pipe.stage(fired & Cat(less(lot, self.chance) for lot in lots))
        kept.write(pipe.position(self._neurons // abreast), chosen, pipe.valid)
        with m.If(pipe.valid):
            m.d.sync += [self.wanted.eq(chosen.any() | self.wanted & ~first), first.eq(pipe.last)]
        return kept

    def _walk(self, m: Module, volunteers: Scratch) -> tuple[Pipeline, Bits, Bits, Run]:
        """A run of beats for each volunteer, and one beat for a row that has none.

        Return the runs, the beat, the neuron, and what goes beside each run.
        """
        abreast, beats = self._abreast, self._beats
        rows = self._neurons // abreast
        coming, beat, served = Signal(range(rows)), Signal(range(beats)), Signal(abreast)
        looking, found, ends, moves = Signal(), Signal(), Signal(), Signal()
        row, left = register(m, coming, moves), volunteers.read(coming, moves) & ~served
        volunteer = lowest_bit(left)
        at_last_beat = delay(m, ~ends & (beat == beats - 2)) if beats > 1 else 1
        m.d.comb += ends.eq(~found | ~left.any() | at_last_beat)
        m.d.comb += moves.eq(~found | ~left.any() | at_last_beat & at_most_one(left))
        m.d.sync += beat.eq(gated(beat + 1, ~ends))
        m.d.sync += served.eq(gated(served | gated(volunteer, at_last_beat), ~moves))
        with m.If(moves):
            m.d.sync += [found.eq(looking), coming.eq(gated(coming + 1, looking))]
            m.d.sync += looking.eq(self.signal.valid | looking & (coming != rows - 1))
        neuron = Cat(lowest_place(left), row)
        run = Run(volunteer, left.any(), moves, row == rows - 1)
        return Pipeline(m, found, ends, delay(m, ends)), beat, neuron, run

    def _projection(self, pipe: Pipeline, beat: Bits, neuron: Bits) -> Bits:
        """Take `pipe` through adding up each run's errors with its neuron's signs."""
        m, aims, errors = pipe.m, self._aims, self.errors
        aim, low = position(m, errors.valid, errors.p.last, aims), (self._lanes - 1).bit_length()
        kept = [Scratch(m, ERROR, self._beats) for _ in range(self._lanes)]
        for lane, memory in enumerate(kept):
            memory.write(aim[low:], errors.p.value, errors.valid & (aim[:low] == lane))

        positive = feedback_bits(m, aims, self._neurons, beat, neuron, self._lanes)
        terms = [memory.read(beat) for memory in kept]
        pipe.stage()
        positive, *terms = pipe.stage(positive, *terms)
        # A negation is a complement and a carry.
        terms = pipe.stage(*(Mux(p, e, ~e) + ~p for p, e in zip(positive, terms, strict=True)))
        share = add_up(pipe, terms)
        signal = Signal(signed(ERROR.width + len(aim) + 1), reset_less=True)
        with m.If(pipe.valid):
            m.d.sync += signal.eq(gated(signal, ~pipe.first) + share)
        pipe.stage()
        return signal
