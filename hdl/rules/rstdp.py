"""R-STDP with InfoMax: eligibility latched for each wave, and a reward for each aim neuron."""

from amaranth.lib import wiring

from bnnbot.golden.parts.hidden import hidden_layer
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.parts.hidden import Hidden
from bnnbot.hdl.parts.readout import Readout
from bnnbot.hdl.parts.reverse_signal import ReverseSignal
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.sequencing.actions import Route, start
from bnnbot.hdl.sequencing.circuit import Circuit

_WIDEST = 1 << 21
"""A hidden layer of more bits than this would waste too many blocks if it were dealt out."""


class Rule(Circuit):
    """Window, XNOR-popcount hidden layer, readout, winner."""

    def build(self) -> None:
        layer = hidden_layer(self.network)
        self.hidden = Hidden(self, layer, self._abreast(layer))
        self.readout = Readout(self, self.hidden.spikes.lanes)
        self.build_reverse_signal()

    def _abreast(self, layer: Layer) -> int:
        """How many hidden neurons to take at a time. A rule that extends this one sees one."""
        network, most = self.network, self.fabric.abreast
        suits = layer.neurons % most == 0 and layer.neurons > most and not network.binary_readout
        return most if network.rule == "rstdp" and suits and layer.region.size <= _WIDEST else 1

    def build_reverse_signal(self) -> None:
        """Add the block that turns the readout's errors into the hidden layer's factors."""
        reg = self.registers
        chance = register(
            self.m, gated(reg.hidden_chance, reg.hidden_learns) >> self.readout.halvings
        )
        abreast = self.hidden.spikes.lanes
        reverse = ReverseSignal(self.network.aims, self.network.hidden[0], abreast)
        self.draw(reverse.traces.valid, abreast)
        self.reverse = self.add("reverse", reverse, chance=chance)
        wiring.connect(self.m, self.reverse.factors, self.hidden.synapses.post)

    def aim(self) -> Bits:
        self.hidden.fire(self.readout.synapses)
        scores, routes = self.readout.scores()
        return self.readout.choose(scores, *routes)

    def reflect(self) -> None:
        self.hidden.work_ahead()
        self.readout.settle()

    def learn(self) -> None:
        lag, hidden, reverse = self.registers.stdp_lag, self.hidden, self.reverse
        volunteering = Route(hidden.spikes.traces, reverse.traces)
        self.load(self.readout.synapses, hidden.spikes, volunteering, lag=lag)
        self.readout.learn(reverse.errors)

        self.step(start(reverse.signal), when=reverse.wanted)
        self.load(hidden.synapses, self.frames, lag=lag, when=reverse.wanted)
        self.step(until=~reverse.busy)
        self.sweep(hidden.synapses, Sweep.LEARN, when=reverse.wanted)
