"""The episodic layer: one-shot Hebbian neurons in a ring, recalled by their distance from a key."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Member, Out

from bnnbot.golden.parts.attention import EVERY, WEIGHT_BITS, review_span
from bnnbot.golden.parts.episodic import Kind, episodic_regions
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.rules.recall_network import RecallNetwork
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.ballot import Ballot
from bnnbot.hdl.episodic.voice import VOICE
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, Vector, ended, job, vector

FETCH_LEAD = 3
"""Cycles from a fetch to its read."""


class Ring(wiring.Component):
    """What a `SerialRing` and a `PagedRing` share. `ports` are their own.

    The key is the start of the last vector on `pre`, in beats of `beat` bits. `recruit` rewrites
    the neuron at `cursor`, and those after it are in use only if the ring is `full`.

    With attention, distances go by `weights`. `review` sends the voices of a lesson's neurons as
    `reviewed`, `abreast` at a time, and any that is no part of the lesson is of no kind. `fetch`
    gives the key of one by its `index` among them, as `fetched`, after `fetch_latency` cycles.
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
    fetch: Job
    fetched: Bits
    done: Bits
    recalling: Bits
    scan: Scan
    kernel_scan: Scan

    fetch_latency: int

    def __init__(
        self, network: RecallNetwork, beat: int, abreast: int, state: State | None, **ports: Member
    ) -> None:
        self._network, self.lanes, self.abreast = network, network.key_bytes + 1, abreast
        key_bits, weight_bits = 8 * network.key_bytes, WEIGHT_BITS * network.attention
        self._ballot = Ballot(episodic_regions(network)["kernel"], state)
        skipped, reviewed = review_span(network.episodes)
        self.review_cycles = -(-(skipped + reviewed) // abreast) + 1
        super().__init__(
            {
                "pre": In(vector(beat)),
                "loaded": Out(1),
                "key": Out(key_bits),
                "weights": In(weight_bits * key_bits),
                "cursor": In(range(network.episodes)),
                "full": In(1),
                "recruit": In(job(bin=BIN_BITS, kind=range(len(Kind)))),
                "review": In(job(again=1)),
                "reviewed": Out(vector(abreast * VOICE.size)),
                "fetch": In(job(index=range(abreast * self.review_cycles))),
                "fetched": Out(key_bits),
                "done": Out(1),
                "recalling": Out(1),
                "scan": In(SCAN),
                "kernel_scan": In(SCAN),
                **ports,
            }
        )

    def _module(self) -> Module:
        """A module that has the key and the ballot."""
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
        return m

    def _lesson(self, m: Module, begins: Bits, voices: Bits, latency: int) -> tuple[Bits, Bits]:
        """Return when to read for a review that `begins` or for a fetch, and which slot.

        `voices` must be that slot's and those of the lesson before it, `latency` cycles later.
        """
        episodes, abreast = self._network.episodes, self.abreast
        skipped, reviewed = review_span(episodes)
        pipe, count = count_out(m, begins, self.review_cycles)
        step = EVERY * abreast
        newest = register(m, self.cursor & -step | step - EVERY)
        reads = Pipeline(m, pipe.valid | self.fetch.valid)
        (index,) = reads.stage(
            Mux(pipe.valid, count.shift_left(abreast.bit_length() - 1), self.fetch.p.index)
        )
        (slot,) = reads.stage(newest - index.shift_left(EVERY.bit_length() - 1))
        (slot,) = reads.stage(Mux(slot[-1], slot + episodes, slot)[: len(self.cursor)])

        pipe.wait(reads.stages + latency - 1)
        age = Signal(range(-abreast, skipped + reviewed + 2 * abreast), reset_less=True)
        lead = (~self.cursor)[EVERY.bit_length() - 1 : step.bit_length() - 1]
        m.d.sync += age.eq(Mux(pipe.valid, age + abreast, -lead))
        taking = pipe.stage(
            *(
                less(skipped - n, age) & less(age, skipped + reviewed + 1 - n)
                for n in range(abreast)
            )
        )
        said = (VOICE(voices.word_select(n, VOICE.size)) for n in range(abreast))
        heard = (
            Cat(v.bin, v.distance, gated(v.kind, t)) for v, t in zip(said, taking, strict=True)
        )
        pipe.emit(self.reviewed, *pipe.stage(Cat(heard)))
        return reads.valid, slot
