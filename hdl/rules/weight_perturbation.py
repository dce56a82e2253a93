"""Weight perturbation on a binary output layer: flip, aim, revert, and keep what reward repays."""

from collections.abc import Mapping
from typing import ClassVar

from amaranth import Signal

from bnnbot.golden.rules.rstdp import hidden_layer
from bnnbot.hdl.bandit import NEAR_LATENCY, Bandit, near
from bnnbot.hdl.circuit import Circuit
from bnnbot.hdl.flow import Flow
from bnnbot.hdl.hidden import Hidden
from bnnbot.hdl.pipeline import Bits, register


class Rule(Circuit):
    """A trial flips the active weights of a few aim neurons that are within `trial_depth` of 0."""

    LANES: ClassVar[Mapping[str, int]] = {"hidden": 36, "readout": 4}

    def build(self) -> None:
        self.hidden = Hidden(self, hidden_layer(self.network))
        self.readout = Bandit(self)

    def aim(self) -> Bits:
        m, reg, readout = self.m, self.registers, self.readout
        self.hidden.fire(readout.synapses)

        self.marking, drawing = Flow.counting(self, self.network.aims), self.step().active
        self.draw(drawing)
        lot, self.stands = register(m, reg.noise[: len(self.marking.value)], drawing), Signal()
        tried = near(m, self.marking.value, lot)
        self.marking.wait(NEAR_LATENCY)
        readout.perturbed.write(self.marking, tried & self.stands)
        with m.If(drawing):
            m.d.sync += self.stands.eq(1)
        self.marking.run()

        readout.push(reg.trial_depth)
        sums = Flow.sums(self, readout.synapses)
        aim = sums.choose(sums.value)
        self.won = near(m, aim, lot)
        return aim

    def reflect(self) -> None:
        self.readout.push(register(self.m, -self.registers.trial_depth))
        with self.m.If(self.marking.run().begins):
            self.m.d.sync += self.stands.eq(self.won)

    def learn(self) -> None:
        self.readout.reinforce(self.hidden.spikes)
