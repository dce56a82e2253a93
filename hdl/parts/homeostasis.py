"""InfoMax homeostasis: thresholds that hold each neuron at a chosen firing rate."""

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.homeostasis import (
    BOOSTS,
    STEP,
    THRESHOLD_FRACTION,
    threshold_field,
    threshold_region,
)
from bnnbot.golden.state import State
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.logic.arithmetic import less, narrow, saturate, shape_of
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.memory.table import Table
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Vector, vector


class Homeostasis(wiring.Component):
    """Turns a layer's sums into spikes, `lanes` neurons a cycle, with a latency of 4.

    While `regulate` is set, a neuron's threshold moves up by `rise` if it fires and down by `fall`
    if it does not.
    """

    sums: Vector
    spikes: Vector
    regulate: Bits
    rise: Bits
    fall: Bits
    scan: Scan

    def __init__(self, layer: Layer, state: State | None = None, lanes: int = 1) -> None:
        self._layer, self.lanes = layer, lanes
        self._table = Table(threshold_region(layer), lanes, state)
        super().__init__(
            {
                "sums": In(vector(shape_of(layer.sum) if lanes == 1 else lanes * layer.sum.bits)),
                "spikes": Out(vector(lanes)),
                "regulate": In(1),
                "rise": In(STEP.bits + max(BOOSTS)),
                "fall": In(STEP.bits + max(BOOSTS)),
                "scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.table = table = self._table
        wiring.connect(m, wiring.flipped(self.scan), table.scan)
        field, words = threshold_field(self._layer), table.depth

        pipe = Pipeline(m, self.sums.valid, self.sums.p.last)
        m.d.comb += [
            table.read.valid.eq(pipe.valid),
            table.read.p.address.eq(pipe.position(words)),
        ]
        (sums,) = pipe.wait(table.latency, self.sums.p.value)
        lanes, shape = range(self.lanes), shape_of(self._layer.sum)
        totals = (narrow(sums.word_select(n, shape.width), shape) for n in lanes)
        thresholds = [table.data.word_select(n, field.bits) for n in lanes]
        spikes, thresholds = pipe.stage_lists(
            list(map(less, (each[THRESHOLD_FRACTION:] for each in thresholds), totals)), thresholds
        )
        pipe.emit(self.spikes, Cat(spikes))

        fall = register(m, -self.fall)
        moved = pipe.stage(*(thresholds[n] + Mux(spikes[n], self.rise, fall) for n in lanes))
        m.d.comb += [
            table.write.valid.eq(pipe.valid & self.regulate),
            table.write.p.address.eq(pipe.position(words)),
            table.write.p.word.eq(Cat(saturate(each, field) for each in moved)),
        ]
        return m
