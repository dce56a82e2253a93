"""Attention: the weight of each bit of the key, and the lessons in which reward moves them."""

from amaranth import Array, Cat, Module, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.attention import COUNTER, FRACTION, WEIGHT_BITS, attention_region
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.protocol.wire import LANDING_FIELDS
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.credit import STEP, Voter, count_votes, steps
from bnnbot.hdl.episodic.distance import NEAR_BITS, distance, has_vote
from bnnbot.hdl.logic.arithmetic import saturate
from bnnbot.hdl.logic.latency import latency
from bnnbot.hdl.logic.popcount import add_up
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.memory.table import Scratch, Table
from bnnbot.hdl.parts.reverse import missed
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, Vector, job, vector


class Attention(wiring.Component):
    """The counters, and the `weights` that they make. It is `busy` until a job is over.

    To `teach` a lesson, it asks to `review` the same `neurons` twice, `abreast` on each cycle, while
    `key`, `place` (where the wave landed, in half bins), `width` and `slowness` hold still. First it
    adds up their votes. Then it adds each one's step to a drift for every bit in which that neuron
    differs. Last comes a `refresh`, which moves the drifts into the counters and the counters into
    `weights`, a bit a cycle. After a reset or a scan, the weights are `stale` until there is one.
    """

    key: Bits
    place: Bits
    width: Bits
    slowness: Bits
    teach: Job
    refresh: Job
    review: Job
    neurons: Vector
    weights: Bits
    busy: Bits
    stale: Bits
    scan: Scan

    lanes = 1

    def __init__(self, key_bits: int, abreast: int, state: State | None = None) -> None:
        self._table, self._abreast = Table(attention_region(key_bits), state=state), abreast
        super().__init__(
            {
                "key": In(key_bits),
                "place": In(signed(LANDING_FIELDS["miss"] + 1)),
                "width": In(LANDING_FIELDS["width"]),
                "slowness": In(4),
                "teach": In(job()),
                "refresh": In(job()),
                "review": Out(job()),
                "neurons": In(vector(abreast * (key_bits + 8))),
                "weights": Out(WEIGHT_BITS * key_bits),
                "busy": Out(1),
                "stale": Out(1, init=1),
                "scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        neurons, key_bits = self.neurons, len(self.key)
        words = [neurons.p.value.word_select(n, key_bits + 8) for n in range(self._abreast)]
        pipe = Pipeline(m, neurons.valid, neurons.p.last)
        mismatches, outputs = pipe.stage_lists(
            [word[:key_bits] ^ self.key for word in words], [word[key_bits:] for word in words]
        )
        entering = Pipeline(m, pipe.valid, pipe.last)
        voters = self._voters(pipe, mismatches, outputs)

        crediting = Signal()
        counting = Pipeline(m, pipe.valid & ~crediting, pipe.last & ~crediting)
        counted, share = count_votes(counting, voters, self.teach.valid, self.slowness)
        m.d.sync += crediting.eq(counted | crediting & ~self.teach.valid)
        m.d.comb += self.review.valid.eq(delay(m, self.teach.valid | counted))
        pipe.valid, pipe.last = pipe.valid & crediting, pipe.last & crediting
        moves = steps(pipe, voters, share, counted)

        # The mismatches wait for their steps in a memory, which is far smaller than registers.
        entering.valid &= crediting
        leaving = Pipeline(m, entering.valid, entering.last)
        leaving.wait(pipe.stages - 3)
        depth = 1 << (leaving.stages).bit_length()
        entry, exit_ = entering.position(depth), leaving.position(depth)
        banks = []
        for mismatch, step in zip(mismatches, moves, strict=True):
            line = Scratch(m, key_bits, depth, ram_style="distributed")
            line.write(entry, mismatch, entering.valid)
            moving = register(m, gated(line.read(exit_), delay(m, leaving.valid)))
            banks.append([Signal(STEP, reset_less=True) for _ in range(key_bits)])
            for drift, moved in zip(banks[-1], moving, strict=True):
                with m.If(moved):
                    m.d.sync += drift.eq(drift + step)

        refreshed = self._refresh(m, self.refresh.valid | delay(m, pipe.last), banks)
        m.d.sync += self.busy.eq(self.teach.valid | self.refresh.valid | self.busy & ~refreshed)
        m.d.sync += self.stale.eq(self.scan.selected | self.stale & ~refreshed)
        return m

    def _voters(self, pipe: Pipeline, mismatches: list[Bits], outputs: list[Bits]) -> list[Voter]:
        """Take `pipe` through each neuron's distance and reward."""
        m, voters = pipe.m, []
        for mismatch, output in zip(mismatches, outputs, strict=True):
            lane, beside = Pipeline(m, pipe.valid), Pipeline(m, pipe.valid)
            far = distance(lane, mismatch, self.weights)
            landed, kind = beside.wait(lane.stages - 3, output[:BIN_BITS], output[BIN_BITS:])
            reward = ~missed(m, beside.stage(self.place - (landed << 1))[0], self.width)
            votes = has_vote(delay(m, kind, 1 + latency(reward)), far)
            voters.append(Voter(*lane.stage(far[1:NEAR_BITS], votes, reward)))
        pipe.wait(lane.stages)
        return voters

    def _refresh(self, m: Module, begins: Bits, banks: list[list[Signal]]) -> Bits:
        """Pass over the counters. Return a pulse for when that is done."""
        m.submodules.table = table = self._table
        wiring.connect(m, wiring.flipped(self.scan), table.scan)
        bits = len(self.key)
        pipe, bit = count_out(m, begins, bits)
        (bit,) = pipe.stage(bit)
        (byte,), *columns = pipe.stage_lists(
            [bit[3:]], *([Array(b[n : n + 8])[bit[:3]] for n in range(0, bits, 8)] for b in banks)
        )
        drift = add_up(pipe, pipe.stage(*(Array(column)[byte] for column in columns)))
        m.d.comb += [table.read.valid.eq(pipe.valid), table.read.p.address.eq(pipe.position(bits))]
        # No lesson lies behind a plain refresh, and the drifts may hold anything.
        (drift,) = pipe.wait(table.latency, gated(drift, ~self.stale))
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
            m.d.sync += Cat(banks).eq(0)
        return delay(m, pipe.last)
