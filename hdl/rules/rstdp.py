"""R-STDP with InfoMax: eligibility latched for each wave, and a reward for each aim neuron."""

from amaranth import Signal
from amaranth.lib import wiring

from bnnbot.golden.parts.hidden import hidden_layer
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.registers import between, register
from bnnbot.hdl.logic.selection import any_of, gated
from bnnbot.hdl.parts.hidden import Hidden
from bnnbot.hdl.parts.readout import Readout
from bnnbot.hdl.parts.reverse_signal import ReverseSignal
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.sequencing.actions import Route, start
from bnnbot.hdl.sequencing.circuit import Circuit


class Rule(Circuit):
    """Window, XNOR-popcount hidden layer, readout, winner."""

    def build(self) -> None:
        layer = hidden_layer(self.network)
        self.hidden = Hidden(self, layer, self._abreast(layer))
        self.readout = Readout(self, self.hidden.spikes.lanes)
        self.build_reverse_signal()

    def _abreast(self, layer: Layer) -> bool:
        """Whether to take several hidden neurons at a time. A rule that extends this sees one."""
        network, most = self.network, self.fabric.abreast
        suits = layer.neurons % most == 0 and layer.neurons > most > 1
        return suits and network.rule == "rstdp" and not network.binary_readout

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
        if hidden.spikes.lanes > 1:
            self._learn_together(volunteering)
            return
        self.load(self.readout.synapses, hidden.spikes, volunteering, lag=lag)
        self.readout.judge(reverse.errors)
        self.step(start(reverse.signal), when=reverse.wanted)
        self.readout.update()

        self.load(hidden.synapses, self.frames, lag=lag, when=reverse.wanted)
        self.step(until=~reverse.busy)
        self.sweep(hidden.synapses, Sweep.LEARN, when=reverse.wanted)

    def _learn_together(self, volunteering: Route) -> None:
        """Load both layers at once, and sweep the hidden one as its factors come."""
        m, lag, reverse = self.m, self.registers.stdp_lag, self.reverse
        hidden, readout, spikes = self.hidden.synapses, self.readout.synapses, self.hidden.spikes
        self.step(
            self.replay(spikes, lag),
            self.replay(self.frames, lag),
            Route(spikes.traces, readout.pre),
            Route(self.frames.traces, hidden.pre),
            volunteering,
            until=(loaded := Signal()),
        )
        loading = (between(m, spikes.replay.valid, each.loaded) for each in (readout, hidden))
        m.d.comb += loaded.eq(~any_of(loading) & ~spikes.replay.valid)
        self.readout.judge(reverse.errors)
        sweep = start(hidden.sweep, op=Sweep.LEARN)
        sweeping = self.step(start(reverse.signal), sweep, when=reverse.wanted)
        self.readout.update()
        self.step(until=~between(m, sweeping.begins, hidden.done))
