"""The synapse engine on a layer that is stored by neuron: a dot product for each in turn."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring

from bnnbot.golden.synapses import Layer
from bnnbot.hdl import lanes as arithmetic
from bnnbot.hdl.lanes import Sweep, numbers
from bnnbot.hdl.logic.arithmetic import narrow, shape_of
from bnnbot.hdl.logic.registers import delay, position, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.interleaving import scan_interleaved
from bnnbot.hdl.memory.ram import Ram
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.synapses.ports import EnginePorts, Haste, Part
from bnnbot.hdl.synapses.walker import Walker


class ByNeuron(EnginePorts):
    """The inside of `Synapses`. A word holds one neuron's synapses from `lanes` inputs.

    A sweep takes a cycle for each word that the `Walker` fetches, and the first sum comes about 12
    cycles in.
    """

    def __init__(self, layer: Layer, rams: Sequence[Ram], beat: int, haste: Haste) -> None:
        self._layer, self._rams, self._ahead = layer, rams, haste.ahead
        self._lanes, self._rows = rams[0].lanes, layer.neurons // len(rams)
        self._words = layer.region.row_words(self._lanes)
        super().__init__(layer, beat, haste)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        layer, rams = self._layer, self._rams
        m.submodules.walker = walker = Walker(layer, self._words, len(rams))
        wiring.connect(m, wiring.flipped(self.post), walker.post)
        if len(rams) > 1:
            scan_interleaved(m, self.scan, [ram.scan for ram in rams], self._words, layer.neurons)
        else:
            wiring.connect(m, wiring.flipped(self.scan), rams[0].scan)

        orders = self.sweep.payload.shape()
        sweep, summing, updating = orders(Signal(orders.size)), Signal(), Signal()
        op, survey, finished = self.sweep.p.op, Signal(), Signal()
        with m.If(self.sweep.valid):
            m.d.sync += sweep.eq(self.sweep.payload)
        with m.If(walker.walk.valid):
            m.d.sync += summing.eq(~survey & (op == Sweep.SUM))
            m.d.sync += updating.eq(~survey & (op != Sweep.SUM))
        m.d.comb += [
            walker.walk.valid.eq(self.sweep.valid | survey),
            walker.walk.p.whole.eq(survey),
            walker.walk.p.factored.eq(~survey & ((op == Sweep.LEARN) | (op == Sweep.TAG))),
            walker.step.ready.eq(rams[0].request.ready),
        ]
        if self._ahead:
            m.d.comb += walker.walk.p.part.eq(gated(self.sweep.p.part, ~survey))

        step, latency = walker.step, rams[0].latency
        fetch = Pipeline(m, step.valid & step.ready, step.p.last, step.p.first)
        (factors,) = fetch.wait(latency - 1, step.p.factors)
        skips = sweep.part == Part.REST if self._ahead else 0
        pre = self._gather(m).read(fetch.position(self._words) + skips, fetch.valid)
        updates, adds = delay(m, fetch.valid & updating), delay(m, fetch.valid & summing)
        (factors,) = fetch.stage(factors)

        masks, shares = [], []
        for ram, asked, factor in zip(
            rams, *(numbers(f, layer.factor_bits) for f in (step.p.factors, factors)), strict=True
        ):
            word = arithmetic.split(layer, ram.data, pre, self._present(fetch.last))
            # The walker passes over a row only if all of its factors are 0.
            changes = asked.any() | (sweep.op == Sweep.DECAY) | (sweep.op == Sweep.REINFORCE)
            m.d.comb += [
                ram.request.valid.eq(step.valid),
                ram.request.p.address.eq(step.p.address),
                ram.request.p.write.eq(updating & (changes if len(rams) > 1 else 1)),
                ram.update.eq(arithmetic.updated(layer, Pipeline(m, updates), word, sweep, factor)),
            ]
            add = Pipeline(m, adds, fetch.last, fetch.first)
            shares.append(arithmetic.weighed(layer, add, word))
            masks.append(word.mask)

        totals = self._totals(add, shares, sweep)
        stages = latency + max(add.stages, rams[0].turnaround + 2)
        m.d.comb += [
            self.sums.valid.eq(add.valid & add.last),
            self.sums.p.value.eq(totals),
            self.sums.p.last.eq(delay(m, walker.finished, latency + add.stages)),
            finished.eq(delay(m, walker.finished, stages)),
            self.done.eq(finished & ~self.busy),
        ]
        if layer.masked and self._words > 1:
            self._survey(m, walker, fetch, Cat(masks), survey, finished)
        return m

    def _totals(self, add: Pipeline, shares: list[Bits], sweep: data.View) -> Bits:
        """Take `add` through the stage that adds up each row's words, and return the sums."""
        m, shape = add.m, shape_of(self._layer.sum)
        totals = [Signal(shape, reset_less=True) for _ in shares]
        before: Bits = Const(0, len(Cat(totals)))
        if self._ahead:
            kept, sums = Scratch(m, len(before), self._rows), self.sums
            row, resumes = Signal(range(self._rows)), sweep.part == Part.FIRST
            coming = row + (add.valid & resumes)
            m.d.sync += row.eq(gated(coming, ~self.sweep.valid))
            before = gated(kept.read(coming), register(m, resumes))
            stores = sums.valid & (sweep.part == Part.REST)
            kept.write(position(m, sums.valid, sums.p.last, self._rows), Cat(totals), stores)
        with m.If(add.valid):
            for number, (total, share) in enumerate(zip(totals, shares, strict=True)):
                start = narrow(before.word_select(number, shape.width), shape)
                m.d.sync += total.eq(
                    share + Mux(add.first, start, total) if self._words > 1 else share
                )
        add.stage()
        return Cat(totals)

    def _gather(self, m: Module) -> Scratch:
        """Shift beats from `pre` into words, filling up the last with zeros, and keep them."""
        pre, word = self.pre, Signal(self._lanes, reset_less=True)
        beats = self._lanes // len(pre.p.value)
        shifting, ending, full = Signal(), Signal(), Signal()
        padding = shifting & ending & ~full if self._layer.inputs % self._lanes else Const(0)
        m.d.sync += [shifting.eq(pre.valid | padding), ending.eq(pre.p.last | padding)]
        m.d.comb += full.eq(position(m, shifting, full, beats) == beats - 1)
        beat = register(m, gated(pre.p.value, ~padding))
        with m.If(shifting):
            m.d.sync += word.eq(Cat(word[len(beat) :], beat))
        store, last = delay(m, shifting & full), delay(m, ending)
        inputs = Scratch(m, self._lanes, self._words)
        inputs.write(position(m, store, last, self._words), word, store)
        m.d.comb += self.loaded.eq(store & last)
        return inputs

    def _present(self, last: Bits) -> Bits:
        """The lanes that hold a synapse: all but the spare ones in a row's last word."""
        every, spare = Const(-1, self._lanes), -self._layer.inputs % self._lanes
        return Mux(last, (1 << self._lanes - spare) - 1, every) if spare else every

    def _survey(
        self, m: Module, walker: Walker, fetch: Pipeline, mask: Bits, start: Bits, finished: Bits
    ) -> None:
        """Walk every word, and tell the walker each row's last one that has a wired synapse."""
        stale, surveying = Signal(init=1), Signal()
        m.d.comb += self.busy.eq(stale | surveying)
        m.d.comb += start.eq(stale & ~surveying & ~self.scan.selected)
        m.d.sync += stale.eq(self.scan.selected | stale & ~start)
        m.d.sync += surveying.eq(start | surveying & ~finished)

        pipe = Pipeline(m, fetch.valid & surveying, fetch.last, fetch.first)
        groups = pipe.stage(*(mask[n : n + 16].any() for n in range(0, len(mask), 16)))
        (wired,) = pipe.stage(Cat(groups).any())
        row = Signal(range(self._rows))
        with m.If(start | pipe.valid & pipe.last):
            m.d.sync += row.eq(Mux(start, 0, row + 1))
        m.d.comb += [
            walker.reach.valid.eq(pipe.valid & (wired | pipe.first)),
            walker.reach.p.row.eq(row),
            walker.reach.p.word.eq(pipe.position(self._words)),
        ]
