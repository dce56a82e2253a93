"""Attention: the weight of each bit of the key, and the lessons in which reward moves them."""

from amaranth import Array, Cat, Module, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.attention import COUNTER, FRACTION, WEIGHT_BITS, attention_region
from bnnbot.golden.parts.episodic import Kind
from bnnbot.golden.protocol.wire import LANDING_FIELDS
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.credit import STEP, Voter, count_votes, steps
from bnnbot.hdl.episodic.ring import Ring
from bnnbot.hdl.episodic.voice import VOICE
from bnnbot.hdl.logic.arithmetic import saturate
from bnnbot.hdl.logic.latency import latency
from bnnbot.hdl.logic.registers import between, delay, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.memory.table import Scratch, Table
from bnnbot.hdl.parts.reverse import missed
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, Vector, job, vector
from bnnbot.hdl.synapses.thinner import Thinner


class Attention(wiring.Component):
    """The counters, and the `weights` that they make. It is `busy` until a lesson is over.

    To `teach` a lesson, it has the `ring` `review` the same `voices` twice, while `key`, `place`
    (where the wave landed, in half bins), `width` and `slowness` hold still. First it adds up their
    votes, and then it finds their steps. Few have one. It asks to `fetch` each of those, and adds
    its step to a drift for every bit in which the key `fetched` differs.

    Last comes a refresh, which moves the drifts into the counters and the counters into `weights`,
    a bit a cycle. After a reset or a scan, the weights are `stale` until it has made one.
    """

    key: Bits
    place: Bits
    width: Bits
    slowness: Bits
    teach: Job
    review: Job
    voices: Vector
    fetch: Job
    fetched: Bits
    weights: Bits
    busy: Bits
    stale: Bits
    scan: Scan

    lanes = 1

    def __init__(self, ring: Ring, state: State | None = None) -> None:
        self._ring, key_bits = ring, len(ring.key)
        self._table = Table(attention_region(key_bits), state=state)
        super().__init__(
            {
                "key": In(key_bits),
                "place": In(signed(LANDING_FIELDS["miss"] + 1)),
                "width": In(LANDING_FIELDS["width"]),
                "slowness": In(4),
                "teach": In(job()),
                "review": Out(job(again=1)),
                "voices": In(vector(ring.abreast * VOICE.size)),
                "fetch": Out(job(index=range(ring.abreast * ring.review_cycles))),
                "fetched": In(key_bits),
                "weights": Out(WEIGHT_BITS * key_bits),
                "busy": Out(1),
                "stale": Out(1, init=1),
                "scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pipe = Pipeline(m, self.voices.valid, self.voices.p.last)
        voters = self._voters(pipe)

        crediting = Signal()
        counting = Pipeline(m, pipe.valid & ~crediting, pipe.last & ~crediting)
        counted, share = count_votes(counting, voters, self.teach.valid, self.slowness)
        m.d.comb += crediting.eq(between(m, counted, self.teach.valid))
        m.d.comb += self.review.valid.eq(delay(m, self.teach.valid | counted))
        m.d.comb += self.review.p.again.eq(crediting)
        pipe.valid, pipe.last = pipe.valid & crediting, pipe.last & crediting
        pipe, step = self._fetch(pipe, steps(pipe, voters, share, counted))

        moving = register(m, gated(self.fetched ^ self.key, pipe.valid))
        (step,) = pipe.stage(step)
        drifts = [Signal(STEP, name=f"drift{bit}", reset_less=True) for bit in range(len(moving))]
        for drift, moves in zip(drifts, moving, strict=True):
            with m.If(moves):
                m.d.sync += drift.eq(drift + step)

        renews = self.stale & ~self.busy & ~self.scan.selected
        refreshed = self._refresh(m, renews | pipe.last, drifts)
        m.d.comb += self.busy.eq(between(m, self.teach.valid | renews, refreshed))
        m.d.sync += self.stale.eq(self.scan.selected | self.stale & ~refreshed)
        return m

    def _voters(self, pipe: Pipeline) -> list[Voter]:
        """Take `pipe` through each neuron's reward."""
        m, voters = pipe.m, []
        for n in range(self._ring.abreast):
            lane = Pipeline(m, pipe.valid)
            voice = VOICE(self.voices.p.value.word_select(n, VOICE.size))
            miss, *held = lane.stage(
                self.place - (voice.bin << 1), voice.distance[1:], voice.kind != Kind.NONE
            )
            misses = missed(m, miss, self.width)
            halvings, votes = lane.wait(latency(misses), *held)
            voters.append(Voter(halvings, votes, ~misses))
        pipe.wait(lane.stages)
        return voters

    def _fetch(self, pipe: Pipeline, moves: list[Bits]) -> tuple[Pipeline, Bits]:
        """Keep the steps, and then fetch each neuron that has one. Return where both have come."""
        m, ring = pipe.m, self._ring
        kept = Scratch(m, len(Cat(moves)), ring.review_cycles)
        kept.write(pipe.position(ring.review_cycles), Cat(moves), pipe.valid)
        thinner = Thinner(ring.abreast * ring.review_cycles, ring.abreast, most=1 << STEP.width)
        m.submodules.thinner = thinner
        pipe.emit(thinner.pre, *pipe.stage(Cat(step.any() for step in moves)))
        m.d.comb += thinner.held.eq(between(m, self.teach.valid, pipe.last))

        movers, low = thinner.spikes, ring.abreast.bit_length() - 1
        pipe = Pipeline(m, movers.valid & movers.p.value, movers.valid & movers.p.last)
        m.d.comb += [self.fetch.valid.eq(pipe.valid), self.fetch.p.index.eq(thinner.index)]
        row = register(m, kept.read(thinner.index[low:], pipe.valid))
        (lane,) = pipe.wait(2, thinner.index[:low])
        return pipe, pipe.wait(ring.fetch_latency - 2, row.word_select(lane, STEP.width))[0]

    def _refresh(self, m: Module, begins: Bits, drifts: list[Signal]) -> Bits:
        """Pass over the counters. Return a pulse for when that is done."""
        m.submodules.table = table = self._table
        wiring.connect(m, wiring.flipped(self.scan), table.scan)
        bits = len(self.key)
        pipe, bit = count_out(m, begins, bits)
        m.d.comb += [table.read.valid.eq(pipe.valid), table.read.p.address.eq(bit)]
        (bit,) = pipe.wait(table.latency - 2, bit)
        byte, *column = pipe.stage(
            bit[3:], *(Array(drifts[n : n + 8])[bit[:3]] for n in range(0, bits, 8))
        )
        # No lesson lies behind a refresh of stale weights, and the drifts may hold anything.
        (drift,) = pipe.stage(gated(Array(column)[byte], ~self.stale))
        (moved,) = pipe.stage(table.data[: COUNTER.bits] + drift)
        (counter,) = pipe.stage(saturate(moved, COUNTER))
        m.d.comb += [
            table.write.valid.eq(pipe.valid),
            table.write.p.address.eq(pipe.position(bits)),
            table.write.p.word.eq(counter),
        ]
        with m.If(pipe.valid):
            for n in range(WEIGHT_BITS):
                plane = self.weights.word_select(n, bits)
                m.d.sync += plane.eq(Cat(plane[1:], counter[FRACTION + n]))
        with m.If(delay(m, pipe.last)):
            m.d.sync += Cat(drifts).eq(0)
        return delay(m, pipe.last)
