"""How far an episodic neuron is from the key."""

from amaranth import Cat, Const

from bnnbot.golden.parts.episodic import Kind
from bnnbot.golden.parts.votes import REACH
from bnnbot.hdl.logic.popcount import popcount
from bnnbot.hdl.pipeline import Bits, Pipeline

NEAR_BITS = REACH.bit_length() - 1


def distance(pipe: Pipeline, mismatch: Bits, weights: Bits) -> Bits:
    """The sum of the weights of the bits that are set in `mismatch`.

    `weights` is every weight's low bit and then every high one. If it is empty, all are 1.
    """
    if not len(weights):
        return popcount(pipe, pipe.stage(mismatch)[0])
    ones, twos = pipe.stage(*(mismatch & weights.word_select(n, len(mismatch)) for n in range(2)))
    twos = popcount(Pipeline(pipe.m, pipe.valid), twos)
    return pipe.stage(popcount(pipe, ones) + (twos << 1))[0]


def has_vote(kind: Bits, far: Bits) -> Bits:
    """Whether a neuron is in use, and within reach."""
    return (kind != Kind.NONE) & ~far[NEAR_BITS:].any()


def kernel_entry(kind: Bits, far: Bits) -> Bits:
    """Where such a neuron's vote is in an expert's half of the kernel."""
    return Cat(Cat(far, Const(0, NEAR_BITS))[:NEAR_BITS], kind)
