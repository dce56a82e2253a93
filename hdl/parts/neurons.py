"""A named layer of threshold neurons under homeostasis, whose spikes are latched for their wave."""

from amaranth import Cat
from amaranth.hdl import ValueLike

from bnnbot.golden.parts.homeostasis import BOOSTS, PERIOD
from bnnbot.golden.parts.neurons import region_names
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.parts.homeostasis import Homeostasis
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.sequencing.actions import Action, Route, start
from bnnbot.hdl.sequencing.circuit import Circuit
from bnnbot.hdl.sequencing.program import Step
from bnnbot.hdl.streams import Vector


class Neurons:
    """The part of `circuit` that turns the sums of `layer` into spikes.

    They leave on `homeostasis.spikes`, `abreast` at a time, and are latched in `spikes`.
    """

    def __init__(self, circuit: Circuit, layer: Layer, abreast: int = 1) -> None:
        self._circuit = circuit
        m, reg = circuit.m, circuit.registers
        thresholds, spikes = region_names(layer)
        rise = circuit.by_stage([reg.threshold_rise << boost for boost in BOOSTS])
        fall = circuit.by_stage([reg.threshold_fall << boost for boost in BOOSTS])
        self.homeostasis = circuit.hold(
            thresholds,
            Homeostasis(layer, circuit.state, abreast),
            regulate=register(m, Cat(reg.clock[: PERIOD.bit_length() - 1], reg.frozen) == 0),
            rise=register(m, rise),
            fall=register(m, fall),
        )
        self.spikes = circuit.history(spikes, abreast)

    def probe(self, sums: Vector, *also: Action, until: Bits, when: ValueLike = 1) -> Step:
        """Add a step that sends the spikes that `sums` would cause, and changes nothing."""
        step = self._circuit.step(Route(sums, self.homeostasis.sums), *also, until=until, when=when)
        with self._circuit.m.If(step.active):
            self._circuit.m.d.comb += self.homeostasis.regulate.eq(0)
        return step

    def spike(self, sums: Vector, *also: Action, until: Bits) -> Step:
        """Add a step that spikes at `sums`, latches the spikes and moves the thresholds."""
        return self._circuit.step(
            start(self.spikes.record, tag=self._circuit.tag),
            Route(sums, self.homeostasis.sums),
            Route(self.homeostasis.spikes, self.spikes.spikes),
            *also,
            until=until,
        )
