"""The first hidden layer as most rules have it: XNOR-popcount on the window, under homeostasis."""

from bnnbot.golden.homeostasis import BOOSTS, PERIOD
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.circuit import Circuit
from bnnbot.hdl.homeostasis import Homeostasis
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.pipeline import register
from bnnbot.hdl.program import Route, Start, start
from bnnbot.hdl.synapses import Synapses


class Hidden:
    """The part of `circuit` that turns the window into spikes."""

    def __init__(self, circuit: Circuit, layer: Layer) -> None:
        self._circuit = circuit
        m, reg = circuit.m, circuit.registers
        self.synapses = circuit.window_layer(layer)
        self.neurons = neurons = circuit.hold("thresholds", Homeostasis(layer, circuit.state))
        self.spikes = circuit.history("spikes")
        rise = circuit.by_stage([reg.threshold_rise << boost for boost in BOOSTS])
        fall = circuit.by_stage([reg.threshold_fall << boost for boost in BOOSTS])
        m.d.comb += [
            neurons.regulate.eq(reg.clock[: PERIOD.bit_length() - 1] == 0),
            neurons.rise.eq(register(m, rise)),
            neurons.fall.eq(register(m, fall)),
        ]

    def fire(self, into: Synapses, *also: Start | Route) -> None:
        """Add the steps that spike at the window, latch the spikes and load them `into` a layer."""
        circuit = self._circuit
        circuit.load(self.synapses, circuit.frames)
        circuit.step(
            start(self.synapses.sweep, op=Sweep.SUM),
            start(self.spikes.record, tag=circuit.tag),
            Route(self.synapses.sums, self.neurons.sums),
            Route(self.neurons.spikes, self.spikes.spikes),
            Route(self.neurons.spikes, into.pre),
            *also,
            until=into.loaded,
        )
