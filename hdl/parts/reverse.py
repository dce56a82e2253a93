"""Fixed tables behind the reverse signal: what counts as a miss, and the random signs."""

import numpy as np
from amaranth import Cat, Module

from bnnbot.golden.parts.reverse import NEAR_MISS, feedback_matrix
from bnnbot.golden.parts.reward import BUMP
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.logic.selection import lookup
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits


def missed(m: Module, miss: Bits, width: Bits) -> Bits:
    """Whether the reward for this miss is below `NEAR_MISS`."""
    near_misses = lookup((BUMP >= NEAR_MISS).sum(axis=1).tolist(), width)
    return register(m, ~less(register(m, abs(miss)), register(m, near_misses)))


def feedback_bits(
    m: Module, aims: int, neurons: int, beat: Bits, neuron: Bits, lanes: int = 1
) -> Bits:
    """The fixed random bits from a `beat` of `lanes` aims to a hidden neuron, a cycle later."""
    rows = np.pad(feedback_matrix(aims, neurons).T, [(0, 0), (0, (lanes << len(beat)) - aims)])
    words = (rows.reshape(-1, lanes) @ (1 << np.arange(lanes))).tolist()
    return Scratch(m, lanes, len(words), words).read(Cat(beat, neuron))
