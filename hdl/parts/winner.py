"""Winner-take-all over the aim neurons, and the noise that makes it explore."""

from amaranth import Cat, Const, Module, Mux, Shape, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.generator import NOISE_BITS
from bnnbot.hdl.lanes import numbers
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.parts.generator import NOISE
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, Stream, Vector, job, vector


class Winner(wiring.Component):
    """Finds the first neuron with the highest score, at a neuron a cycle.

    `done` pulses 2 cycles after the last score. `winner` and its score `best` then hold still.
    """

    scores: Vector
    winner: Bits
    best: Bits
    done: Bits

    def __init__(self, shape: Shape, neurons: int) -> None:
        self._neurons = neurons
        super().__init__(
            {
                "scores": In(vector(shape)),
                "winner": Out(range(neurons)),
                "best": Out(shape),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pipe, score = Pipeline(m, self.scores.valid, self.scores.p.last), self.scores.p.value
        # `best` is a score behind, so each is also compared with the one just before it.
        # Both are kept as complements, which makes each comparison a bare carry chain.
        best, previous = (Signal.like(score, reset_less=True) for _ in range(2))
        first, wins = Signal(init=1), Signal()
        with m.If(pipe.valid):
            m.d.sync += [previous.eq(~score), first.eq(pipe.last)]
        is_first, previous_won, over_previous, over_best = pipe.stage(
            first, wins, _exceeds(score, previous), _exceeds(score, best)
        )
        m.d.comb += wins.eq(is_first | Mux(previous_won, over_previous, over_best))
        index = pipe.position(self._neurons)
        with m.If(pipe.valid & wins):
            m.d.sync += [best.eq(previous), self.winner.eq(index)]
        m.d.comb += [self.best.eq(~best), self.done.eq(delay(m, pipe.valid & pipe.last))]
        return m


def _exceeds(score: Bits, complement: Bits) -> Bits:
    """Whether `score > ~complement`."""
    return (score + complement)[-1] ^ score.shape().signed


class Heats(wiring.Component):
    """A `Winner` that sees `taps` scores a cycle, and so needs only the first `neurons / taps`.

    Beside each of `scores`, `later` has one from each later run of that length. Both counts are
    powers of two. It takes a cycle more than a `Winner` for each doubling of `taps`.
    """

    scores: Vector
    later: Bits
    winner: Bits
    done: Bits

    def __init__(self, shape: Shape, neurons: int, taps: int) -> None:
        self._taps, self._run = taps, neurons // taps
        super().__init__(
            {
                "scores": In(vector(shape)),
                "later": In((taps - 1) * shape.width),
                "winner": Out(range(neurons)),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        scores, bits = self.scores, (self._taps - 1).bit_length()
        begins = scores.valid & ~delay(m, scores.valid)
        rest, _ = count_out(m, begins, self._run - 1)
        pipe = Pipeline(m, begins | rest.valid, rest.last)
        # Below each score is its run's number, complemented so that the first of equals wins.
        every = numbers(Cat(scores.p.value, self.later), len(scores.p.value))
        keys = [Cat(~Const(n, bits), score).as_signed() for n, score in enumerate(every)]
        while len(keys) > 1:
            pairs = zip(keys[::2], keys[1::2], strict=True)
            keys = pipe.stage(*(Mux(less(a, b), b, a) for a, b in pairs))
        m.submodules.final = final = Winner(keys[0].shape(), self._run)
        pipe.emit(final.scores, keys[0])
        m.d.comb += [
            self.winner.eq(Cat(final.winner, ~final.best[:bits])),
            self.done.eq(final.done),
        ]
        return m


class Jitter(wiring.Component):
    """Adds `bits` random bits to each score, at a neuron and a draw a cycle. The latency is 1."""

    bits: Bits
    noise: Stream[Bits]
    scores: Vector
    noisy: Vector

    def __init__(self, shape: Shape) -> None:
        self.shape = signed(max(shape.width, NOISE_BITS) + 2)
        super().__init__(
            {
                "bits": In(range(NOISE_BITS)),
                "noise": In(NOISE),
                "scores": In(vector(shape)),
                "noisy": Out(vector(self.shape)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        mask = register(m, Cat(self.bits > place for place in range(NOISE_BITS)))
        pipe = Pipeline(m, self.scores.valid, self.scores.p.last)
        m.d.comb += self.noise.ready.eq(pipe.valid)
        (noisy,) = pipe.stage(self.scores.p.value + (self.noise.payload & mask))
        pipe.emit(self.noisy, noisy)
        return m


class OneHot(wiring.Component):
    """Sends a vector of spikes in which only `neuron` fires, from 2 cycles after `send`."""

    send: Job
    spikes: Vector

    def __init__(self, neurons: int) -> None:
        self._neurons = neurons
        super().__init__({"send": In(job(neuron=range(neurons))), "spikes": Out(vector(1))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        neuron = register(m, self.send.p.neuron, self.send.valid)
        pipe, index = count_out(m, self.send.valid, self._neurons)
        pipe.emit(self.spikes, pipe.stage(index == neuron)[0])
        return m
