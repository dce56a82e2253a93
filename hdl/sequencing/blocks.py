"""The blocks of a learner: which there are, what state each holds, and how wide it is."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Protocol, TypeVar

from amaranth import Module
from amaranth.hdl import ValueLike
from amaranth.lib import wiring

from bnnbot.golden.network import Network
from bnnbot.golden.rules import model_class
from bnnbot.golden.state import Region, State
from bnnbot.golden.synapses import Layer
from bnnbot.hdl.fabric import Fabric
from bnnbot.hdl.lanes import turnaround
from bnnbot.hdl.logic.selection import any_of
from bnnbot.hdl.memory.ram import BlockRam, Ram, SharedRam
from bnnbot.hdl.memory.scan import Scan, scan_registers
from bnnbot.hdl.memory.table import Table
from bnnbot.hdl.parts.feeder import WIDEST_HELD
from bnnbot.hdl.parts.generator import draws
from bnnbot.hdl.parts.history import History
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.sequencing.program import Program
from bnnbot.hdl.sequencing.register_file import RegisterFile
from bnnbot.hdl.synapses import Synapses
from bnnbot.hdl.synapses.ports import Haste


class Component(Protocol):
    """A block with ports."""

    signature: wiring.Signature


class Holder(Component, Protocol):
    """A block that holds a region of state."""

    lanes: int
    scan: Scan


Block = TypeVar("Block", bound=Component)
Memory = TypeVar("Memory", bound=Holder)


class Blocks:
    """The module `m` of a learner, its registers and its `program`, to which blocks are added."""

    LANES: ClassVar[Mapping[str, int]] = {}
    """For layers by name, the most lanes worth having, if the fabric offers more."""

    frames: History
    """The window, which `window_layer` makes."""

    def __init__(self, network: Network, fabric: Fabric, state: State | None) -> None:
        self.network, self.fabric, self.state = network, fabric, state
        self.regions = model_class(network).regions(network)
        self.m = Module()
        self.registers = RegisterFile(self.regions["registers"], state)
        self.program = Program(self.m, restless=self.registers.noise)
        self.scans: dict[str, tuple[Scan, int]] = {}
        """Each region's scan port and lanes."""
        self.engines: list[Synapses] = []
        self.chores: list[Bits] = []
        """Flags of blocks that are catching up with a reset or a scan, for which all must wait."""
        self._draws: dict[int, list[Bits]] = defaultdict(list)
        self._shared: SharedRam | None = None

    def add(self, name: str, block: Block, **settings: ValueLike) -> Block:
        """Add a block, with inputs tied to `settings`, for which any step that uses it waits.

        A block that has a `noise` port is given the chip's generator.
        """
        self.m.submodules[name] = block
        self.m.d.comb += [getattr(block, port).eq(value) for port, value in settings.items()]
        ports = (port for _, _, port in block.signature.flatten(block))
        self.program.attach(ports, list(settings.values()))
        if noise := getattr(block, "noise", None):
            self.m.d.comb += noise.payload.eq(self.registers.noise)
            self.draw(noise.ready)
        return block

    def hold(self, region: str, block: Memory, **settings: ValueLike) -> Memory:
        """Add the block that holds one of the golden model's regions."""
        self.scans[region] = block.scan, block.lanes
        return self.add(region, block, **settings)

    def table(self, region: str, lanes: int = 1) -> Table:
        """Add a plain memory for a region."""
        return self.hold(region, Table(self.regions[region], lanes, self.state))

    def history(self, region: str, lanes: int = 1) -> History:
        """Add a ring for a layer's spikes, which moves them `lanes` at a time."""
        return self.hold(region, History(self.regions[region], lanes, state=self.state))

    def ram(self, region: Region, lanes: int, turnaround: int = 1) -> Ram:
        """Make a large memory of the kind that the fabric has."""
        fabric = self.fabric
        if not fabric.shared_words:
            return BlockRam(region, lanes, turnaround, self.state)
        if not self._shared:
            self._shared = SharedRam(fabric.word_bits, fabric.shared_words)
            self.m.submodules.shared = self._shared
        return self._shared.divide(region, lanes, turnaround)

    def layer(self, layer: Layer, *beats: int, taps: int = 1) -> Synapses:
        """Add a synapse engine, which takes its inputs one at a time unless given wider `beats`."""
        fabric = self.fabric
        if cap := self.LANES.get(layer.name):
            bits, graded = cap * layer.region.bits, min(cap, fabric.graded_lanes)
            fabric = replace(fabric, word_bits=min(bits, fabric.word_bits), graded_lanes=graded)
        lanes, beat = fabric.lanes(layer, *(beats or [1]))
        ram = self.ram(layer.region, lanes, turnaround(layer))
        return self._engine(Synapses(layer, lanes, beat, ram, Haste(taps=taps)))

    def window_layer(self, layer: Layer, *beats: int, abreast: bool = False) -> Synapses:
        """Add the engine that the window feeds, and the window, which moves one of `beats`.

        Its neurons go `abreast` if asked and the fabric has room. A word is then at most a frame.
        """
        columns, ticks = self.network.frame_columns, self.network.frames
        beats = beats or (8 if columns > WIDEST_HELD else columns, 8)
        if abreast and (dealt := self.fabric.abreast_lanes(layer, columns, *beats)):
            lanes, beat = dealt
            haste = Haste(self.fabric.abreast, ahead=ticks > 1 and beat == columns)
            engine = self._engine(Synapses(layer, lanes, beat, self.state, haste))
        else:
            engine = self.layer(layer, *beats)
        frames = History(self.regions["frames"], engine.beat, ticks, self.state)
        self.frames = self.hold("frames", frames)
        return engine

    def _engine(self, engine: Synapses) -> Synapses:
        self.engines.append(self.hold(engine.layer.name, engine))
        self.chores.append(engine.busy)
        return engine

    def draw(self, when: Bits, count: int = 1) -> None:
        """Move the generator on from `registers.noise` by `count` draws on the cycles of `when`."""
        self._draws[count].append(when)

    def finish(self) -> None:
        """Join up what the blocks and steps have asked for."""
        self.program.finish()
        noise = self.registers.noise
        for count, whens in sorted(self._draws.items()):
            with self.m.If(any_of(whens)):
                self.m.d.sync += noise.eq(draws(self.m, noise, count + 1)[-1])
        self.scans["registers"] = scan_registers(self.m, self.registers.word), 1
