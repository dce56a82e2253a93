"""The ports that the synapse engine has in either order of storage."""

from enum import Enum
from typing import NamedTuple

from amaranth import Shape, signed, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.synapses import GAIN, Layer
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.arithmetic import shape_of
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Job, Vector, job, vector


class Haste(NamedTuple):
    """The ways in which an engine can spend logic to give its sums sooner."""

    abreast: int = 1
    """By neuron: how many are swept together, each in a memory of its own. So many numbers come
    in each element of `post` and `sums`."""
    ahead: bool = False
    """By neuron: whether a sum can be taken in two `Part`s."""
    taps: int = 1
    """By input: beside each sum, `later` has those that would follow after each `lanes / taps`."""


class Part(Enum):
    """The words of each row that a `SUM` sweep takes."""

    WHOLE = 0
    REST = 1
    """All but the first, whose sums the engine keeps."""
    FIRST = 2
    """The first, on top of what it has kept."""


def side_by_side(shape: Shape, abreast: int) -> Shape:
    """What carries a number for each of the neurons that are `abreast`."""
    return shape if abreast == 1 else unsigned(abreast * shape.width)


class EnginePorts(wiring.Component):
    """`Synapses` describes them."""

    pre: Vector
    loaded: Bits
    post: Vector
    sweep: Job
    sums: Vector
    later: Bits
    done: Bits
    busy: Bits
    scan: Scan

    def __init__(self, layer: Layer, beat: int, haste: Haste) -> None:
        super().__init__(
            {
                "pre": In(vector(beat)),
                "loaded": Out(1),
                "post": In(vector(side_by_side(signed(layer.factor_bits), haste.abreast))),
                "sweep": In(job(op=Sweep, gain=shape_of(GAIN), part=Part)),
                "sums": Out(vector(side_by_side(shape_of(layer.sum), haste.abreast))),
                **({"later": Out((haste.taps - 1) * layer.sum.bits)} if haste.taps > 1 else {}),
                "done": Out(1),
                "busy": Out(1),
                "scan": In(SCAN),
            }
        )
