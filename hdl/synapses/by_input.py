"""The synapse engine on a layer that is stored by input, where only spikes cost time."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import wiring

from bnnbot.golden.synapses import Layer
from bnnbot.hdl.lanes import Sweep, added, numbers
from bnnbot.hdl.logic.arithmetic import times
from bnnbot.hdl.logic.registers import delay, position, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.ram import BlockRam, Ram
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import ended
from bnnbot.hdl.synapses.ports import EnginePorts, Haste
from bnnbot.hdl.synapses.spike_walker import SpikeWalker
from bnnbot.hdl.synapses.thinner import Thinner


class ByInput(EnginePorts):
    """The inside of `Synapses`. A word holds one input's synapses on a group of `lanes` neurons.

    Each lane has one register. To sum, it adds up a word for each spike, and the group's sums are
    then shifted out. To learn, the group's factors are shifted in, and added to those same words.
    So a sweep takes `spikes + 1 + lanes` cycles for each group. In a memory of its own, the first
    group is added up while the spikes arrive, and the first sum comes 6 cycles after its order.
    """

    def __init__(self, layer: Layer, rams: Sequence[Ram], beat: int, haste: Haste) -> None:
        self._layer, (self._ram,), self._taps = layer, rams, haste.taps
        super().__init__(layer, beat, haste)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        layer, ram, sweep = self._layer, self._ram, self.sweep
        groups, eager = layer.region.row_words(ram.lanes), isinstance(ram, BlockRam)
        m.submodules.walker = walker = SpikeWalker(layer.inputs, groups, ram.lanes, eager)
        wiring.connect(m, wiring.flipped(self.scan), ram.scan)
        self._feed(m, walker, groups)

        step, learns = walker.step, sweep.p.op != Sweep.SUM
        learning = register(m, sweep.valid & learns, sweep.valid | self.pre.valid)
        m.d.comb += [
            walker.walk.valid.eq(sweep.valid),
            walker.walk.p.learn.eq(learns),
            walker.forget.eq(self.scan.selected),
            ram.request.valid.eq(step.valid & ~step.p.shift),
            ram.request.p.address.eq(step.p.address),
            ram.request.p.write.eq(learning),
            step.ready.eq(ram.request.ready),
            self.loaded.eq(delay(m, ended(walker.pre))),
            self.done.eq(delay(m, walker.finished, ram.latency + ram.turnaround + 2)),
        ]

        # Each control of the lanes comes straight from a flip-flop, which can be copied along them.
        places = delay(m, step.valid & step.ready & step.p.shift, ram.latency - 1)
        factor, lingers, last = self._neuron(m, places, groups * ram.lanes)
        shifts = places & (learning | ~lingers)
        fetches = delay(m, ram.request.valid & ram.request.ready, ram.latency - 1)
        clearing, moving = delay(m, walker.restart), delay(m, shifts | fetches & ~learning)
        shifting, updating = delay(m, shifts), delay(m, fetches & learning)

        shape = signed(max(layer.sum.bits, layer.factor_bits))
        held = [Signal(shape, reset_less=True) for _ in range(ram.lanes)]
        counters = numbers(ram.data[: ram.lanes * layer.counter_bits], layer.counter_bits)
        incoming = [*held[1:], gated(factor, learning)]
        with m.If(clearing):
            m.d.sync += [lane.eq(0) for lane in held]
        with m.Elif(moving):
            for lane, above, counter in zip(held, incoming, counters, strict=True):
                m.d.sync += lane.eq(Mux(shifting, above, lane + counter))
        Pipeline(m, shifting & ~learning, last).emit(self.sums, held[0])
        if self._taps > 1:
            tapped = held[:: ram.lanes // self._taps][1:]
            m.d.comb += self.later.eq(Cat(lane[: layer.sum.bits] for lane in tapped))

        factors = [lane[: layer.factor_bits].as_signed() for lane in held]
        m.d.comb += ram.update.eq(register(m, Cat(added(counters, factors)), updating))
        return m

    def _feed(self, m: Module, walker: SpikeWalker, groups: int) -> None:
        """Give the walker one input at a time, and where its row starts."""
        pre, beat = self.pre, len(self.pre.p.value)
        if beat > 1:
            m.submodules.thinner = thinner = Thinner(self._layer.inputs, beat)
            wiring.connect(m, wiring.flipped(pre), thinner.pre)
            wiring.connect(m, thinner.spikes, walker.pre)
            m.d.comb += walker.row.eq(times(thinner.index, groups))
            return
        wiring.connect(m, wiring.flipped(pre), walker.pre)
        row = Signal.like(walker.row)
        m.d.comb += walker.row.eq(row)
        with m.If(pre.valid):
            m.d.sync += row.eq(Mux(pre.p.last, 0, row + groups))

    def _neuron(self, m: Module, shifts: Bits, places: int) -> tuple[Bits, Bits, Bits]:
        """Each shift's factor a cycle later, whether it lingers, and whether it was the last.

        The last sum lingers while any spare lanes pass, so that it ends the sweep. Or the next
        sweep could be ordered before this one was over.
        """
        post, neurons = self.post, self._layer.neurons
        factors = Scratch(m, post.p.value.shape(), places)
        factors.write(position(m, post.valid, post.p.last, neurons), post.p.value, post.valid)
        wraps = Signal()
        place = position(m, shifts, wraps, places)
        m.d.comb += wraps.eq(place == places - 1)
        lingers = (place >= neurons - 1) & ~wraps if places > neurons else Const(0)
        return factors.read(place, shifts), lingers, register(m, wraps)
