"""How much of an FPGA a learner may spend. It changes the speed, never the result."""

from dataclasses import dataclass, replace
from math import gcd
from typing import NamedTuple

from bnnbot.golden.parts.attention import EVERY
from bnnbot.golden.protocol.wire import LONGEST_WRITE
from bnnbot.golden.synapses import Layer

_BLOCK_WIDTH, _BLOCK_ROWS = 36, 512
"""An ECP5's block RAM at its widest."""
_BLOCK_BITS = _BLOCK_WIDTH * _BLOCK_ROWS

_ROOMY, _TIGHT = 1 << 21, 1.05
"""A layer of more bits than this is dealt out only if it then takes so little more room."""


class Paging(NamedTuple):
    """How a ring is cut up: `chains` of `pages` of `rows`."""

    chains: int
    pages: int
    rows: int
    block_tallies: int
    """How many pages keep their tally in a block RAM rather than in LUTs."""

    @property
    def slots(self) -> int:
        """Its room for neurons."""
        return self.chains * self.pages * self.rows

    @property
    def chain_bits(self) -> int:
        """The width of a chain's number."""
        return self.chains.bit_length() - 1

    @property
    def row_bits(self) -> int:
        """The width of a row's number."""
        return self.rows.bit_length() - 1


@dataclass(frozen=True)
class Fabric:
    """Widths of the datapaths, and the kind of memory behind them."""

    word_bits: int = 64
    """The widest word for a layer that counts signs."""
    graded_lanes: int = 4
    """Lanes for a layer that adds counters."""
    banks: int = 1
    """The most episodic neurons to recall on each cycle. Over 1, it needs LUTs that can be RAM."""
    shared_words: int = 0
    """If not 0, all synapses share one single-port memory of this many words of `word_bits`."""
    abreast: int = 1
    """Hidden neurons that `rstdp` sweeps together: 1, 2 or 4, and 1 in a shared memory."""
    abreast_bits: int = 448
    """The word for each, if there are several, or more where that takes no more block RAMs."""
    chains: int = 1
    """With banks, the most episodic neurons that attention reviews on each cycle: 1, 2 or 4."""
    ring_blocks: int = 0
    """With banks, the block RAMs for the episodic layer. Tallies take any that it leaves."""
    least_rows: int = 512
    """With banks, the fewest neurons in a page: a power of two, from 16."""

    def lanes(self, layer: Layer, *beats: int) -> tuple[int, int]:
        """The most lanes for `layer`, and the first of `beats` that fits and so divides them."""
        bits = layer.region.bits
        most = self.graded_lanes if layer.graded else self.word_bits // bits
        most = min(most, layer.region.columns, 8 * LONGEST_WRITE // bits)
        beat = next((beat for beat in beats if beat <= most), beats[-1])
        return max(most - most % beat, beat), beat

    def abreast_lanes(self, layer: Layer, most: int, *beats: int) -> tuple[int, int] | None:
        """`lanes` for each neuron that is abreast, up to `most`. None if that wastes too much."""
        bits, rows = layer.region.bits, layer.neurons // self.abreast

        def blocks(choice: tuple[int, int]) -> int:
            depth = rows * layer.region.row_words(choice[0])
            return self.abreast * -(-depth // _BLOCK_ROWS) * -(-choice[0] * bits // _BLOCK_WIDTH)

        words = max(_BLOCK_ROWS // rows, 1)
        filling = bits * beats[-1] * -(-layer.inputs // (words * beats[-1]))
        widths = (min(max(w, self.abreast_bits), most * bits) for w in (filling, 0))
        best = min((replace(self, word_bits=w).lanes(layer, *beats) for w in widths), key=blocks)
        size = layer.region.size
        return best if size <= _ROOMY or blocks(best) * _BLOCK_BITS <= _TIGHT * size else None

    def paging(self, episodes: int, width: int) -> Paging:
        """The pages for a ring of `episodes` neurons of `width` bits, as shallow as they can be."""
        chains = gcd(self.chains, episodes // EVERY)
        rows = max(self.least_rows, 1 << (-(-episodes // self.banks) - 1).bit_length())
        pages = -(-episodes // (chains * rows))
        blocks = chains * (pages * -(-rows * width // _BLOCK_BITS) + -(-pages // 2))
        return Paging(chains, pages, rows, max(self.ring_blocks - blocks, 0))
