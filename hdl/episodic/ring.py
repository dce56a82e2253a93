"""The episodic layer: one-shot Hebbian neurons in a ring, recalled by their distance from a key."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.attention import EVERY, WEIGHT_BITS, review_span
from bnnbot.golden.parts.episodic import Kind, episodic_regions
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.rules.recall_network import RecallNetwork
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.ballot import Ballot
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, Vector, ended, job, vector


class Ring(wiring.Component):
    """What a `SerialRing` and a `PagedRing` share. `ports` are their own.

    The key is the start of the last vector on `pre`, whose beats are `beat` bits. `recruit` rewrites
    the neuron at `cursor`, and those after it are in use only if the ring is `full`. With attention,
    distances go by `weights`, and `review` sends a lesson's neurons as `reviewed`, `abreast` at a
    time. A neuron there that is no part of the lesson is of no kind.
    """

    pre: Vector
    loaded: Bits
    key: Bits
    weights: Bits
    cursor: Bits
    full: Bits
    recruit: Job
    review: Job
    reviewed: Vector
    done: Bits
    recalling: Bits
    scan: Scan
    kernel_scan: Scan

    def __init__(
        self, network: RecallNetwork, beat: int, abreast: int, state: State | None, **ports: object
    ) -> None:
        self._network, self.lanes, self.abreast = network, network.key_bytes + 1, abreast
        key_bits, weight_bits = 8 * network.key_bytes, WEIGHT_BITS * network.attention
        self._ballot = Ballot(key_bits, episodic_regions(network)["kernel"], state, weight_bits)
        super().__init__(
            {
                "pre": In(vector(beat)),
                "loaded": Out(1),
                "key": Out(key_bits),
                "weights": In(weight_bits * key_bits),
                "cursor": In(range(network.episodes)),
                "full": In(1),
                "recruit": In(job(bin=BIN_BITS, kind=range(len(Kind)))),
                "review": In(job()),
                "reviewed": Out(vector(abreast * (key_bits + 8))),
                "done": Out(1),
                "recalling": Out(1),
                "scan": In(SCAN),
                "kernel_scan": In(SCAN),
                **ports,
            }
        )

    def _module(self) -> Module:
        """A module that has the key, and a ballot that votes by it."""
        m = Module()
        window, bits = self.pre, len(self.key)
        beats = -(-bits // len(window.p.value))
        key, wanted = Signal(beats * len(window.p.value), reset_less=True), Signal(beats, init=-1)
        with m.If(window.valid):
            m.d.sync += wanted.eq(Mux(window.p.last, wanted.init, wanted[1:]))
            with m.If(wanted[0]):
                m.d.sync += key.eq(Cat(key, window.p.value)[-len(key) :])
        m.d.comb += [self.key.eq(key), self.loaded.eq(ended(window))]

        m.submodules.ballot = ballot = self._ballot
        wiring.connect(m, wiring.flipped(self.kernel_scan), ballot.scan)
        m.d.comb += [ballot.key.eq(key), ballot.weights.eq(self.weights)]
        return m

    def _review(self, m: Module, neurons: Bits, latency: int) -> tuple[Bits, Bits]:
        """Send a lesson, newest first. Return when to read, and the first slot of each read.

        `neurons` must be that slot's and the lesson's before it, `latency` cycles later.
        """
        episodes, abreast = self._network.episodes, self.abreast
        skipped, reviewed = review_span(episodes)
        pipe, _ = count_out(m, self.review.valid, -(-(skipped + reviewed) // abreast) + 1)
        reads, slot, step = pipe.valid, Signal.like(self.cursor, reset_less=True), EVERY * abreast
        earlier = Mux(slot < step, slot + (episodes - step), slot - step)
        m.d.sync += slot.eq(Mux(reads, earlier, self.cursor) & -step | step - EVERY)

        pipe.wait(latency - 1)
        age = Signal(range(-abreast, skipped + reviewed + 2 * abreast), reset_less=True)
        lead = (step - 1 - self.cursor[: step.bit_length() - 1]).shift_right(EVERY.bit_length() - 1)
        m.d.sync += age.eq(Mux(pipe.valid, age + abreast, -lead))
        taking = pipe.stage(
            *(
                less(skipped - n, age) & less(age, skipped + reviewed + 1 - n)
                for n in range(abreast)
            )
        )
        self._send(pipe, neurons, taking)
        return reads, slot

    def _send(self, pipe: Pipeline, neurons: Bits, taking: list[Bits]) -> None:
        words = (neurons.word_select(n, 8 * self.lanes) for n in range(self.abreast))
        masked = (Cat(w[:-2], gated(w[-2:], takes)) for w, takes in zip(words, taking, strict=True))
        pipe.emit(self.reviewed, Cat(masked))
