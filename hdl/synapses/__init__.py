"""The one synapse engine: sums through a layer's weights, and the updates that rules drive."""

from dataclasses import replace

from amaranth import Module
from amaranth.lib import wiring

from bnnbot.golden.state import State
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.lanes import turnaround
from bnnbot.hdl.logic.latency import follows
from bnnbot.hdl.memory.ram import BlockRam, Ram
from bnnbot.hdl.synapses.by_input import ByInput
from bnnbot.hdl.synapses.by_neuron import ByNeuron
from bnnbot.hdl.synapses.ports import EnginePorts, Haste


class Synapses(EnginePorts):
    """A layer of any size, which sums or updates `lanes` synapses a cycle.

    Send the inputs on `pre`, `beat` bits at a time, and wait for `loaded`. For `LEARN` and `TAG`,
    send a factor for each neuron on `post`. Both are kept until replaced, but for the factors of
    neurons that are abreast. Then order a `sweep` and wait for `done`. A `SUM` sweep sends each
    neuron's sum on `sums`. `ByNeuron` and `ByInput` give the cycles that it takes.

    After a reset or a scan, a masked layer is `busy` for one sweep, in which it finds where each
    neuron's wiring ends. `memory` is where the synapses live, or their state at power-on.
    """

    def __init__(
        self,
        layer: Layer,
        lanes: int,
        beat: int = 1,
        memory: Ram | State | None = None,
        haste: Haste | None = None,
    ) -> None:
        if lanes % beat or layer.inputs % beat:
            raise ValueError(
                f"a beat of {beat} must divide {lanes} lanes and {layer.inputs} inputs"
            )
        if layer.pruned and lanes % 2:
            raise ValueError("a pruned layer takes an even number of lanes")
        if layer.by_input and beat not in (1, 2, 4):
            raise ValueError("a layer that is stored by input takes 1, 2 or 4 inputs at a time")
        self.layer, self.lanes, self.beat, self.haste = layer, lanes, beat, haste or Haste()
        self._rams = [memory] if isinstance(memory, Ram) else self._memories(memory)
        super().__init__(layer, beat, self.haste)
        follows(self.loaded, self.pre.valid, 1)  # At the soonest.

    def _memories(self, state: State | None) -> list[Ram]:
        """A memory for each of the neurons that are abreast."""
        layer, abreast = self.layer, self.haste.abreast
        region = replace(layer, neurons=layer.neurons // abreast).region
        shares = (
            state and {name: state[name][first::abreast] for name in region.fields}
            for first in range(abreast)
        )
        return [BlockRam(region, self.lanes, turnaround(layer), share) for share in shares]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        order = ByInput if self.layer.by_input else ByNeuron
        for number, ram in enumerate(self._rams):
            m.submodules[f"ram{number}"] = ram
        m.submodules.sweeps = sweeps = order(self.layer, self._rams, self.beat, self.haste)
        wiring.connect(m, wiring.flipped(self), sweeps)
        return m
