"""Weight perturbation on a binary output layer: flip, aim, revert, and keep what reward repays."""

from collections.abc import Mapping
from typing import ClassVar

from bnnbot.golden.rules.rstdp import hidden_layer
from bnnbot.hdl.bandit import Bandit
from bnnbot.hdl.circuit import Circuit
from bnnbot.hdl.flow import Flow
from bnnbot.hdl.hidden import Hidden
from bnnbot.hdl.pipeline import Bits, less, register


class Rule(Circuit):
    """A trial flips one aim neuron's active weights that are within `trial_depth` of flipping."""

    LANES: ClassVar[Mapping[str, int]] = {"hidden": 24, "readout": 4}

    def build(self) -> None:
        self.hidden = Hidden(self, hidden_layer(self.network))
        self.readout = Bandit(self)

    def aim(self) -> Bits:
        reg, readout = self.registers, self.readout
        self.hidden.fire(readout.synapses)

        neurons, drawing = Flow.counting(self, self.network.aims), self.step().active
        self.draw(drawing)
        lot = register(self.m, reg.noise[: len(neurons.value)], drawing)
        lucky = register(self.m, less(reg.noise[8:], reg.trial_chance), drawing)
        readout.perturbed.write(neurons, *neurons.stage(lucky & (neurons.value == lot)))
        neurons.run()

        readout.push(reg.trial_depth)
        sums = Flow.sums(self, readout.synapses)
        return sums.choose(sums.value)

    def reflect(self) -> None:
        self.readout.push(register(self.m, -self.registers.trial_depth))

    def learn(self) -> None:
        self.readout.reinforce(self.hidden.spikes)
