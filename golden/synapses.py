"""The one synapse engine: sums through a layer's weights, and the updates that rules drive."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bnnbot.golden.state import Array, Field, Region, State

GAIN = Field(6, signed=True)
GAIN_FRACTION = 5
"""A gain multiplies an eligibility trace by `gain / 32`."""


@dataclass(frozen=True)
class Layer:
    """The shape of a layer of synapses, each a saturating counter."""

    name: str
    inputs: int
    neurons: int
    counter_bits: int
    bipolar: bool = False
    """Whether an input of 0 means -1, so that sums are XNOR-popcounts, or means silence."""
    graded: bool = False
    """Whether a weight is its whole counter, or only the sign. Not with `bipolar`."""
    masked: bool = False
    """Whether each synapse has a bit that says if it is wired at all."""
    trace_bits: int = 0
    """Width of an eligibility trace in each synapse, if it has one."""
    factor_bits: int = 2
    """Width of the signed postsynaptic factors that drive updates."""
    by_input: bool = False
    """Whether a chip stores it with a row for each input, so that only spikes take time."""

    def __post_init__(self) -> None:
        if self.graded and self.bipolar:
            raise ValueError("a graded layer takes spikes, so it cannot be bipolar")
        if self.by_input and (not self.graded or self.masked or self.trace_bits):
            raise ValueError("a layer that is stored by input is graded, with no mask or traces")

    @property
    def region(self) -> Region:
        """Its memory, whose arrays have a row for each neuron."""
        fields = {self.name: Field(self.counter_bits, signed=True)}
        if self.masked:
            fields[f"{self.name}_mask"] = Field(1)
        if self.trace_bits:
            fields[f"{self.name}_trace"] = Field(self.trace_bits, signed=True)
        return Region((self.neurons, self.inputs), fields, transposed=self.by_input)

    @property
    def sum(self) -> Field:
        """The range of a neuron's sum."""
        if self.graded:
            return Field(self.counter_bits + (self.inputs - 1).bit_length(), signed=True)
        return Field(self.inputs.bit_length())


def saturate(values: Array, field: Field) -> Array:
    """Hold `values` inside the range of `field`."""
    least, most = _limits(field)
    clipped: Array = np.minimum(np.maximum(values, least), most)
    return clipped


@cache
def _limits(field: Field) -> tuple[Array, Array]:
    """As arrays, which numpy takes in half the time that it needs for numbers."""
    return np.array(field.least, np.int32), np.array(field.most, np.int32)


def words(octets: Array) -> Array:
    """The bytes on the last axis, as 64-bit words."""
    size = octets.shape[-1]
    padded = np.zeros((*octets.shape[:-1], size + -size % 8), np.uint8)
    padded[..., :size] = octets
    return padded.view(np.uint64)


def bit_words(bits: Array) -> Array:
    """The bits on the last axis, as 64-bit words."""
    return words(np.packbits(bits.astype(bool), axis=-1))


class Synapses:
    """A layer's synapses, which update `state` in place."""

    def __init__(self, layer: Layer, state: State) -> None:
        self.layer = layer
        self.counters = state[layer.name]
        self.mask = state.get(f"{layer.name}_mask", np.ones_like(self.counters))
        self.traces = state.get(f"{layer.name}_trace", np.zeros(0, np.int32))
        self._counter = Field(layer.counter_bits, signed=True)
        self._trace = Field(layer.trace_bits, signed=True)
        self._mask_words = bit_words(self.mask).T.copy()
        self._weights = self._weights_of(slice(None))
        self._wired = self.mask.astype(bool)

    def sums(self, pre: Array) -> Array:
        """Each neuron's sum: its inputs' counters added, or the weights that agree counted."""
        if self.layer.graded and self.layer.masked:
            return np.asarray(pre.astype(self._weights.dtype) @ self._weights, np.int32)
        if self.layer.graded:  # On integers, `einsum` takes half the time of `@`.
            return np.asarray(np.einsum("ij,j", self.counters, pre), np.int32)
        x = bit_words(pre)[:, None]
        agree = (self._weights ^ ~x) if self.layer.bipolar else (self._weights & x)
        counts: Array = np.bitwise_count(agree & self._mask_words).sum(axis=0, dtype=np.int32)
        return counts

    def learn(self, post: Array, pre: Array, spared: int = 0) -> None:
        """`counter += post * pre`, sparing input `i` if bit `i % 8` of `spared` is set."""
        x = self._polarity(pre)
        if spared:
            x = x * (~spared >> np.arange(len(x)) % 8 & 1)
        rows = self._accumulate(self.counters, post, x, self._counter)
        if self.layer.masked or not self.layer.graded:
            self._weights[:, rows] = self._weights_of(rows)

    def tag(self, post: Array, pre: Array) -> None:
        """`trace += post * pre`."""
        self._accumulate(self.traces, post, self._polarity(pre), self._trace)

    def decay(self, gain: int) -> None:
        """`trace *= gain`, rounded toward zero so that traces die out."""
        scaled = (self.traces * (gain / (1 << GAIN_FRACTION))).astype(np.int32)
        np.copyto(self.traces, saturate(scaled, self._trace), where=self._wired)

    def reinforce(self, gain: int) -> None:
        """`counter += gain * trace`, rounded to the nearest so that small rewards count too."""
        if not gain:
            return
        steps = gain * self.traces + (1 << GAIN_FRACTION - 1) >> GAIN_FRACTION
        self.counters[:] = saturate(self.counters + self.mask * steps, self._counter)
        self._weights = self._weights_of(slice(None))

    def _polarity(self, pre: Array) -> Array:
        return 2 * pre - 1 if self.layer.bipolar else pre

    def _accumulate(self, values: Array, post: Array, x: Array, field: Field) -> Array:
        rows = post.nonzero()[0]
        steps = post[rows, None] * x
        if self.layer.masked:
            steps *= self.mask[rows]
        values[rows] = saturate(values.take(rows, axis=0) + steps, field)
        return rows

    def _weights_of(self, rows: Array | slice) -> Array:
        """The weights of some neurons, a column each, in the form that is quickest to sum."""
        if not self.layer.graded:
            return bit_words(self.counters[rows] >= 0).T.copy()
        exact = np.float32 if self.layer.sum.bits <= 24 else np.float64
        return (self.counters[rows] * self.mask[rows]).astype(exact).T
