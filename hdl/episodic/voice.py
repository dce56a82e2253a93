"""What a neuron has to say of a key: its bin, its kind, and how far it is."""

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import data

from bnnbot.golden.parts.episodic import Kind
from bnnbot.golden.parts.votes import BIN_BITS, REACH
from bnnbot.hdl.logic.popcount import popcount
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.pipeline import Bits, Pipeline

VOICE = data.StructLayout({"bin": BIN_BITS, "distance": range(REACH), "kind": range(len(Kind))})
"""A neuron that is out of reach is of no kind. All but the bin is where its vote is in a kernel."""


def voice(m: Module, far: Bits, output: Bits) -> data.View:
    """The voice of a neuron that is so `far`, and whose last byte is `output`."""
    near, said = (REACH - 1).bit_length(), Signal(VOICE.size)
    kind = gated(output[BIN_BITS:], ~far[near:].any())
    m.d.comb += said.eq(Cat(output[:BIN_BITS], Cat(far, Const(0, near))[:near], kind))
    return VOICE(said)


def hear(pipe: Pipeline, neuron: Bits, key: Bits, weights: Bits) -> data.View:
    """Take `pipe` through a popcount of the bits in which `neuron` differs, and return its voice.

    `weights` is every bit's low weight and then every high one. If it is empty, all are 1.
    """
    beside, mismatch = Pipeline(pipe.m, pipe.valid), neuron[: len(key)] ^ key
    if len(weights):
        ones, twos = pipe.stage(*(mismatch & weights.word_select(n, len(key)) for n in range(2)))
        twos = popcount(Pipeline(pipe.m, pipe.valid), twos)
        (far,) = pipe.stage(popcount(pipe, ones) + (twos << 1))
    else:
        far = popcount(pipe, pipe.stage(mismatch)[0])
    return voice(pipe.m, far, *beside.wait(pipe.stages, neuron[len(key) :][:8]))
