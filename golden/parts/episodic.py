"""The episodic layer: one-shot Hebbian neurons in a ring, recalled by XNOR-popcount.

A landed wave recruits the oldest neuron. Its binary weights become the wave's frame, and its output
the bin where the wave landed. To aim, every neuron votes for its bin, the more the nearer it is.
"""

from enum import IntEnum

import numpy as np

from bnnbot.golden.bits import packed, packed_rows
from bnnbot.golden.compiler import compiled
from bnnbot.golden.compiler.parts import Part
from bnnbot.golden.parts.attention import (
    COUNTER,
    EVERY,
    WEIGHT_BITS,
    Attention,
    attention_region,
    review_span,
)
from bnnbot.golden.parts.reverse import hit
from bnnbot.golden.parts.votes import BIN_BITS, KERNEL, REACH
from bnnbot.golden.rules.recall_network import SPAN_STEP, RecallNetwork
from bnnbot.golden.state import Array, Field, Region, State
from bnnbot.golden.tick import HALF_WIDTHS


class Kind(IntEnum):
    """The wave that a neuron remembers. Its last byte holds this above its bin."""

    NONE = 0
    VIRTUAL = 1
    MISSED = 2
    HIT = 3


SLOW, FAST = range(2)
"""The two experts, each of which has its own half of the kernel table."""

VOTES = Field(20)
"""A bin's votes saturate. No vote is negative, so the order of counting does not matter."""

BOXES = tuple((min(int(1.2 * width), 15), min(int(0.9 * width), 7)) for width in HALF_WIDTHS)
"""For each width code, the half-widths in bins of the two running sums that smooth the votes."""

_KINDS = len(Kind)
_LAST_BIN, _MOST_VOTES = (1 << BIN_BITS) - 1, VOTES.most


def episodic_regions(network: RecallNetwork) -> dict[str, Region]:
    """The neurons, as bytes end to end, and the kernel table, by expert, kind and distance."""
    attention = {"attention": attention_region(8 * network.key_bytes)} if network.attention else {}
    return attention | {
        "episodes": Region((network.episodes * (network.key_bytes + 1),), {"episodes": Field(8)}),
        "kernel": Region((2 * len(Kind) * REACH,), {"kernel": KERNEL}),
    }


def episodic_at_power_on(network: RecallNetwork) -> State:
    """No memories, and votes that halve with every few bits of distance."""
    kernel = np.zeros((2, len(Kind), REACH))
    for expert, (halving, *peaks) in enumerate((network.slow_kernel, network.fast_kernel)):
        kernel[expert, Kind.VIRTUAL :] = np.outer(peaks, 2 ** (-np.arange(REACH) / halving))
    return {"kernel": np.rint(kernel).astype(np.int32).ravel()}


@compiled
def smoothed(votes: Array, width: int) -> Array:
    """What each aim would gather of the votes: two running sums, with no votes beyond the edges."""
    wide, narrow = BOXES[width]
    gathered = np.zeros(len(votes), np.int32)
    for apart in range(-wide - narrow, wide + narrow + 1):
        overlap = min(wide + narrow + 1 - abs(apart), 2 * narrow + 1)
        sources, sinks = votes[max(apart, 0) :], gathered[max(-apart, 0) :]
        for aim in range(len(votes) - abs(apart)):
            sinks[aim] += overlap * sources[aim]
    return gathered


class Episodic(Part):
    """The ring of neurons, which updates `state` in place."""

    def __init__(self, network: RecallNetwork, state: State) -> None:
        self._aims = network.aims
        self._neurons = state["episodes"].reshape(network.episodes, -1)
        # The same neurons and kernel, laid out for speed. Any distance can index the kernel.
        keys = np.unpackbits(self._neurons[:, :-1].astype(np.uint8), axis=1, bitorder="little")
        self._keys, self._outputs = packed_rows(keys), self._neurons[:, -1].astype(np.uint8)
        kernel = np.zeros((2, REACH + (keys.shape[1] << WEIGHT_BITS), _KINDS), np.int32)
        kernel[:, :REACH, 1:] = state["kernel"].reshape(2, _KINDS, REACH)[:, 1:].swapaxes(1, 2)
        self._kernel = kernel.reshape(2, -1)
        even = np.full(keys.shape[1], COUNTER.default, COUNTER.dtype)
        self._attention = Attention(state.get("attention", even))
        self._skipped, self._reviewed = review_span(network.episodes)
        self._distances = np.zeros(network.episodes, np.uint16)

    @compiled
    def recruit(self, slot: int, key: Array, landed: int, kind: int) -> None:
        """Make the neuron in `slot` answer the bits `key` with the bin `landed`."""
        words, neuron = packed(key), self._neurons[slot]
        for n in range(len(words)):
            self._keys[n, slot] = words[n]
        for n, byte in enumerate(words.view(np.uint8)[: len(neuron) - 1]):
            neuron[n] = byte
        neuron[-1] = self._outputs[slot] = kind << BIN_BITS | landed

    @compiled
    def recall(self, key: Array, cursor: int, full: int, fast_span: int) -> Array:
        """Each expert's votes for each bin.

        The slow expert counts every neuron before `cursor`, and once the ring is `full` the rest
        too. The fast one adds a second vote from each of the `fast_span` newest.
        """
        used = len(self._outputs) if full else cursor
        self._attention.measure(self._keys, packed(key), self._distances[:used])
        tally, votes = np.zeros(1 << BIN_BITS, np.int64), np.empty((2, self._aims), np.int32)
        oldest = cursor - min(fast_span - fast_span % SPAN_STEP, used)
        self._count(SLOW, 0, used, tally, votes)
        self._count(FAST, max(oldest, 0), cursor, tally, votes)
        self._count(FAST, used + min(oldest, 0), used, tally, votes)
        return votes

    @compiled
    def review(self, key: Array, cursor: int, place: int, width: int, slowness: int) -> None:
        """Teach attention that the wave of `key` landed at `place`, in half bins."""
        count, slot = self._reviewed, (cursor - EVERY * self._skipped) % len(self._outputs)
        keys = np.empty((len(self._keys), count), np.uint64)
        used, rewards = np.empty(count, np.int8), np.empty(count, np.int8)
        for n in range(count):
            slot = (slot or len(self._outputs)) - EVERY
            for word in range(len(keys)):
                keys[word, n] = self._keys[word, slot]
            output = int(self._outputs[slot])
            used[n], rewards[n] = output >> BIN_BITS, hit(place - 2 * (output & _LAST_BIN), width)
        self._attention.learn(keys, packed(key), used, rewards, slowness)

    @compiled
    def _count(self, expert: int, first: int, end: int, tally: Array, votes: Array) -> None:
        """Add some neurons' votes to `tally`, and make that the expert's row of `votes`."""
        kernel = self._kernel[expert]
        outputs, distances = self._outputs[first:end], self._distances[first:end]
        for n in range(len(outputs)):
            kind, landed = np.uint32(outputs[n] >> BIN_BITS), np.uint32(outputs[n] & _LAST_BIN)
            tally[landed] += kernel[np.uint32(distances[n] * _KINDS + kind)]
        for aim in range(self._aims):
            votes[expert, aim] = min(tally[aim], _MOST_VOTES)
