"""Cycle counts of full update sweeps, taken on each of a chip's synapse engines by itself."""

import gc
import warnings
from typing import NamedTuple

import numpy as np
from amaranth import Module
from amaranth.hdl import UnusedElaboratable
from amaranth.sim import Simulator, SimulatorContext

from bnnbot.golden.network import Network
from bnnbot.golden.state import State
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.fabric import Fabric
from bnnbot.hdl.lanes import Sweep, turnaround
from bnnbot.hdl.learner import Learner
from bnnbot.hdl.memory.ram import Ram, SharedRam
from bnnbot.hdl.synapses import Synapses
from bnnbot.hdl.synapses.ports import Haste


class SweepCycles(NamedTuple):
    """A sweep in which every synapse of a layer is wired and is updated."""

    layer: str
    synapses: int
    bits: int
    """All that the synapses store."""
    cycles: int
    port_cycles: int
    """The least that the ports of the layer's own memory allow."""


def sweep_cycles(network: Network, fabric: Fabric) -> list[SweepCycles]:
    """Simulate a full sweep of each layer, with the lanes and memory that it has on the chip."""
    with warnings.catch_warnings(action="ignore", category=UnusedElaboratable):
        layers = [
            (e.layer, e.lanes, e.haste.abreast) for e in Learner(network, fabric).circuit().engines
        ]
        gc.collect()  # The rest of that circuit warns as it goes.
    sweeps = []
    for layer, lanes, abreast in layers:
        spare = network.frames * (network.frame_columns - network.frame_bits)
        synapses = layer.neurons * (layer.inputs - spare * (layer.inputs // network.inputs))
        words = layer.region.words(lanes) // abreast
        cycles = _simulate(layer, lanes, abreast, fabric)
        port_cycles = 2 * words if fabric.shared_words else words
        sweeps.append(
            SweepCycles(layer.name, synapses, synapses * layer.region.bits, cycles, port_cycles)
        )
    return sweeps


def _simulate(layer: Layer, lanes: int, abreast: int, fabric: Fabric) -> int:
    m, region = Module(), layer.region
    state = region.defaults() | {f"{layer.name}_mask": np.ones(region.shape, np.int32)}
    memory: Ram | State = state
    if fabric.shared_words:
        m.submodules.shared = shared = SharedRam(fabric.word_bits, fabric.shared_words)
        memory = shared.divide(region, lanes, turnaround(layer), state)
    m.submodules.engine = engine = Synapses(layer, lanes, 1, memory, Haste(abreast))
    cycles = 0

    async def sweep(ctx: SimulatorContext) -> None:
        nonlocal cycles
        await ctx.tick().until(~engine.busy)
        ones = sum(1 << lane * layer.factor_bits for lane in range(abreast))
        vectors = (engine.post, layer.neurons // abreast, ones), (engine.pre, layer.inputs, 1)
        for port, size, value in vectors:
            ctx.set(port.valid, 1)
            for index in range(size):
                ctx.set(port.payload, {"value": value, "last": index == size - 1})
                await ctx.tick()
            ctx.set(port.valid, 0)
        await ctx.tick().until(engine.loaded)
        ctx.set(engine.sweep.payload, {"op": Sweep.LEARN})
        while not ctx.get(engine.done):
            ctx.set(engine.sweep.valid, cycles == 0)
            await ctx.tick()
            cycles += 1

    simulator = Simulator(m)
    simulator.add_clock(1e-8)
    simulator.add_testbench(sweep)
    simulator.run()
    return cycles
