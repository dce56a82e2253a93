"""The first hidden layer as most rules have it: XNOR-popcount on the window, under homeostasis."""

from amaranth import Signal
from amaranth.hdl import ValueLike

from bnnbot.golden.synapses import Layer
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.registers import between
from bnnbot.hdl.parts.neurons import Neurons
from bnnbot.hdl.sequencing.actions import Action, Route, start
from bnnbot.hdl.sequencing.circuit import Circuit
from bnnbot.hdl.sequencing.program import Step
from bnnbot.hdl.synapses import Synapses
from bnnbot.hdl.synapses.ports import Part


class Hidden(Neurons):
    """The part of `circuit` that turns the window into spikes, perhaps `several` at a time.

    If so, it also hears the frame as it is filed rather than from the window, when it can. With
    older frames in the window, that takes their sums from `work_ahead`.
    """

    def __init__(self, circuit: Circuit, layer: Layer, several: bool = False) -> None:
        self.synapses = circuit.window_layer(layer, abreast=several)
        abreast = self.synapses.haste.abreast
        super().__init__(circuit, layer, abreast)
        self._ahead, self._prepared = self.synapses.haste.ahead, Signal()
        self._hears = self._ahead or (abreast > 1 and circuit.network.frames == 1)
        self._behind = circuit.cue.fresh | (~self._prepared if self._ahead else 0)
        if self._hears:
            circuit.frame_hearers.append((self.synapses.pre, ~self._behind))

    def fire(self, into: Synapses, *also: Action) -> None:
        """Add the steps that spike at the window, latch the spikes and load them `into` a layer."""
        circuit, synapses = self._circuit, self.synapses
        if self._ahead:
            self._sum_older(age=0, when=self._behind)
        elif self._hears:
            if synapses.layer.inputs % synapses.lanes:
                circuit.step(until=synapses.loaded, when=~self._behind)
            circuit.load(synapses, circuit.frames, when=self._behind)
        else:
            circuit.load(synapses, circuit.frames)
        self.spike(
            synapses.sums,
            start(synapses.sweep, op=Sweep.SUM, part=Part.FIRST if self._ahead else Part.WHOLE),
            Route(self.homeostasis.spikes, into.pre),
            *also,
            until=into.loaded,
        )

    def work_ahead(self) -> None:
        """Add the steps that sum the frames which the next window will share with this one."""
        if self._ahead:
            circuit, sweep = self._circuit, self.synapses.sweep
            summing = self._sum_older(age=-1, when=1)
            spoils = circuit.accessed | sweep.valid & (sweep.p.op != Sweep.SUM)
            circuit.m.d.comb += self._prepared.eq(between(circuit.m, summing.active, spoils))

    def _sum_older(self, age: int, when: ValueLike) -> Step:
        circuit, synapses = self._circuit, self.synapses
        circuit.load(synapses, circuit.frames, age=age, when=when)
        sweep = start(synapses.sweep, op=Sweep.SUM, part=Part.REST)
        return circuit.step(sweep, until=synapses.done, when=when)
