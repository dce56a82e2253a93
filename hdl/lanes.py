"""The arithmetic of the synapse engine: what happens to one word of synapses in passing."""

from operator import add
from typing import NamedTuple

from amaranth import Cat, Const, Mux
from amaranth.lib import enum

from bnnbot.golden.state import Field
from bnnbot.golden.synapses import GAIN_FRACTION, Layer
from bnnbot.hdl.pipeline import Bits, Pipeline, gated, saturate
from bnnbot.hdl.popcount import add_up, popcount


class Sweep(enum.Enum, shape=3):
    """A pass over all of a layer's synapses. Each is a method of the golden `Synapses`."""

    SUM = 0
    LEARN = 1
    TAG = 2
    DECAY = 3
    REINFORCE = 4


class Word(NamedTuple):
    """A word of synapses and their inputs, with an entry or a bit for each lane."""

    counters: list[Bits]
    traces: list[Bits]
    mask: Bits
    pre: Bits


def split(layer: Layer, word: Bits, pre: Bits, present: Bits) -> Word:
    """Take a word apart. Where a layer has no mask, the lanes that are `present` are wired."""
    size, low = layer.region.bits, layer.counter_bits
    synapses = [word[lane * size : (lane + 1) * size] for lane in range(len(pre))]
    return Word(
        [synapse[:low].as_signed() for synapse in synapses],
        [
            synapse[size - layer.trace_bits :].as_signed()
            for synapse in synapses
            if layer.trace_bits
        ],
        Cat(synapse[low] for synapse in synapses) if layer.masked else present,
        pre,
    )


def turnaround(layer: Layer) -> int:
    """Stages that `updated` takes."""
    return 3 if layer.trace_bits else 1


def weighed(layer: Layer, pipe: Pipeline, word: Word) -> Bits:
    """The word's share of its neuron's sum."""
    if layer.graded:
        terms = map(gated, word.counters, word.pre & word.mask)
        return add_up(pipe, pipe.stage(*terms))
    negative = Cat(counter[-1] for counter in word.counters)
    agree = negative ^ word.pre if layer.bipolar else ~negative & word.pre
    return popcount(pipe, pipe.stage(agree & word.mask)[0])


def updated(layer: Layer, pipe: Pipeline, word: Word, sweep: Bits, factor: Bits) -> Bits:
    """The word to write back, given its neuron's `factor` and the sweep's orders."""
    lanes = len(word.pre)
    learns = word.mask & ~sweep.spared.replicate(-(-lanes // 8))[:lanes]
    if not layer.bipolar:
        learns &= word.pre
    falls = ~word.pre if layer.bipolar else Const(0, lanes)

    if layer.counter_bits == 1 and not layer.trace_bits:
        # Any step saturates a one-bit counter, so it needs no adder.
        negative = learns & (falls ^ factor[-1].replicate(lanes)) | ~learns & Cat(word.counters)
        mask, negative = pipe.stage(word.mask, negative)
        return _joined(layer, list(negative), mask, [])

    steps = [gated(Mux(falls[i], -factor, factor), learns[i]) for i in range(lanes)]
    counter = Field(layer.counter_bits, signed=True)
    if not layer.trace_bits:
        mask, *sums = pipe.stage(word.mask, *map(add, word.counters, steps))
        return _joined(layer, [saturate(total, counter) for total in sums], mask, [])
    return _traced(layer, pipe, word, sweep, steps)


def _traced(layer: Layer, pipe: Pipeline, word: Word, sweep: Bits, steps: list[Bits]) -> Bits:
    """The update of synapses that each keep an eligibility trace."""
    counters, traces, steps, products, (mask,) = _stage(
        pipe, word.counters, word.traces, steps, [t * sweep.gain for t in word.traces], [word.mask]
    )
    op, toward_zero = sweep.op, (1 << GAIN_FRACTION) - 1
    scaled = [(p + gated(toward_zero, p[-1])).shift_right(GAIN_FRACTION) for p in products]
    decays = [(op == Sweep.DECAY) & wired for wired in mask]
    counters, counter_steps, traces, trace_steps, (mask,) = _stage(
        pipe,
        counters,
        [
            gated(step, op == Sweep.LEARN) | gated(product, (op == Sweep.REINFORCE) & wired)
            for step, product, wired in zip(steps, scaled, mask, strict=True)
        ],
        [Mux(*choice) for choice in zip(decays, scaled, traces, strict=True)],
        [gated(step, op == Sweep.TAG) for step in steps],
        [mask],
    )
    counters, traces, (mask,) = _stage(
        pipe,
        list(map(add, counters, counter_steps)),
        list(map(add, traces, trace_steps)),
        [mask],
    )
    return _joined(
        layer,
        [saturate(total, Field(layer.counter_bits, signed=True)) for total in counters],
        mask,
        [saturate(total, Field(layer.trace_bits, signed=True)) for total in traces],
    )


def _stage(pipe: Pipeline, *groups: list[Bits]) -> list[list[Bits]]:
    held = iter(pipe.stage(*(value for group in groups for value in group)))
    return [[next(held) for _ in group] for group in groups]


def _joined(layer: Layer, counters: list[Bits], mask: Bits, traces: list[Bits]) -> Bits:
    fields = [counters, *([list(mask)] if layer.masked else []), *([traces] if traces else [])]
    return Cat(Cat(synapse) for synapse in zip(*fields, strict=True))
