"""The reverse signal: reward less its prediction, sent to the hidden layer through random signs."""

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.generator import NOISE_BITS
from bnnbot.golden.parts.reverse import CERTAIN
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import delay, position, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.parts.generator import NOISE, draws
from bnnbot.hdl.parts.reverse import feedback_bit
from bnnbot.hdl.parts.reward import ERROR
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Job, Stream, Vector, ended, job, vector

WANTED_LATENCY = 2


class ReverseSignal(wiring.Component):
    """Turns the readout's `errors` into a factor of -1, 0 or 1 for each hidden neuron.

    First `traces` pass, `abreast` neurons a cycle with a draw for each, and some neurons volunteer.
    `WANTED_LATENCY` cycles later, or one more if they are several, `wanted` says whether any has.
    Once the errors have come too, `signal` sends the factors, and is `busy` meanwhile. A volunteer
    takes a draw, and a cycle for each error. Any other neuron takes one cycle.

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
        self._aims, self._neurons = aims, neurons
        super().__init__(
            {
                "chance": In(NOISE_BITS),
                "noise": In(NOISE),
                "traces": In(vector(abreast)),
                "wanted": Out(1),
                "errors": In(vector(ERROR)),
                "signal": In(job()),
                "factors": Out(vector(signed(2))),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pipe, neuron, aim, volunteered = self._walk(m, self._volunteers(m))
        beside = Pipeline(m, pipe.valid)
        signal = self._projection(pipe, neuron, aim)
        volunteered, last = beside.wait(pipe.stages, volunteered, neuron == self._neurons - 1)

        out = Pipeline(m, pipe.valid & pipe.last, last)
        m.d.comb += self.noise.ready.eq(self.traces.valid | out.valid & volunteered)
        lot = self.noise.payload[: CERTAIN.bit_length() - 1]
        rises, falls, volunteered = out.stage(less(lot, signal), (lot + signal)[-1], volunteered)
        out.emit(self.factors, *out.stage(gated(Cat(rises | falls, falls), volunteered)))
        m.d.sync += self.busy.eq(self.signal.valid | self.busy & ~ended(self.factors))
        return m

    def _volunteers(self, m: Module) -> Scratch:
        """Draw lots as the traces pass, and keep each neuron's."""
        traces, abreast, first = self.traces, len(self.traces.p.value), Signal(init=1)
        kept, pipe = (
            Scratch(m, abreast, self._neurons // abreast),
            Pipeline(m, traces.valid, traces.p.last),
        )
        fired, *lots = pipe.wait(
            abreast > 1, traces.p.value, *draws(m, self.noise.payload, abreast)
        )
        (chosen,) = pipe.stage(fired & Cat(less(lot, self.chance) for lot in lots))
        kept.write(pipe.position(self._neurons // abreast), chosen, pipe.valid)
        with m.If(pipe.valid):
            m.d.sync += [self.wanted.eq(chosen.any() | self.wanted & ~first), first.eq(pipe.last)]
        return kept

    def _walk(self, m: Module, volunteers: Scratch) -> tuple[Pipeline, Bits, Bits, Bits]:
        """A run for each neuron, which for a volunteer has each aim. Return it, and those three."""
        coming, aim = Signal(range(self._neurons)), Signal(range(self._aims))
        looking, found, at_last_aim, moves = Signal(), Signal(), Signal(), Signal()
        low = len(self.traces.p.value).bit_length() - 1
        neuron = register(m, coming, moves)
        volunteered = volunteers.read(coming[low:], moves).bit_select(neuron[:low], 1)
        m.d.comb += moves.eq(~found | ~volunteered | at_last_aim)
        m.d.sync += aim.eq(gated(aim + 1, ~moves))
        m.d.sync += at_last_aim.eq(~moves & (aim == self._aims - 2))
        with m.If(moves):
            m.d.sync += [found.eq(looking), coming.eq(gated(coming + 1, looking))]
            m.d.sync += looking.eq(self.signal.valid | looking & (coming != self._neurons - 1))
        return Pipeline(m, found, moves, delay(m, moves)), neuron, aim, volunteered

    def _projection(self, pipe: Pipeline, neuron: Bits, aim: Bits) -> Bits:
        """Take `pipe` through adding up each run's errors with its neuron's signs."""
        m, aims, errors = pipe.m, self._aims, self.errors
        kept = Scratch(m, ERROR, aims)
        kept.write(position(m, errors.valid, errors.p.last, aims), errors.p.value, errors.valid)

        error, positive = kept.read(aim), feedback_bit(m, aims, self._neurons, aim, neuron)
        pipe.stage()
        error, positive = pipe.stage(error, positive)
        # A negation is a complement and a carry.
        term, carry = pipe.stage(Mux(positive, error, ~error), ~positive)
        signal = Signal(signed(ERROR.width + len(aim) + 1), reset_less=True)
        with m.If(pipe.valid):
            m.d.sync += signal.eq(gated(signal, ~pipe.first) + term + carry)
        pipe.stage()
        return signal
