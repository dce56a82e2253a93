"""The moves of simulated annealing, on a die that is one long row of sites.

A tile is 16 sites: a LUT, its flip-flop, the next LUT and so on. So a LUT with its flip-flop, a
slice and a carry chain are each a run of sites, and every move swaps two runs.
"""

from typing import NamedTuple

import numpy as np

from bnnbot.golden.compiler import compiled
from bnnbot.golden.state import Array

TILE_SITES, SLICE_SITES, ROW_TILES = 16, 4, 128

_ALIGNMENTS = (1,) * 11 + (2,) * 17 + (SLICE_SITES,) * 3 + (TILE_SITES,)
"""How many sites to move, by lot: a cell, a LUT with its flip-flop, a slice or a tile."""


class Layout(NamedTuple):
    """Where the cells are. Cell 0 stands for an empty site."""

    site: Array
    occupant: Array
    usable: Array
    """For each tile, whether it is one of logic."""
    load: Array
    """For each tile, the pins of its cells."""


class Traits(NamedTuple):
    """What decides where each cell can go."""

    pins: Array
    bound: Array
    """Whether it cannot move alone."""
    rigid: Array
    """Whether it is a LUT of a carry chain or a RAM, which start at a tile's first site."""
    follows: Array
    """Whether it is such a LUT, and not the first."""
    reset: Array
    enable: Array
    """The numbers of its controls, or 0. A tile has one reset, and a slice one enable."""


class Springs(NamedTuple):
    """The `others` to which each cell is wired, from its entry in `starts`.

    A wire costs its pull times its `span`, and its stiffness times the square of that.
    """

    starts: Array
    others: Array
    pulls: Array
    stiffness: Array


def site_at(x: Array | int, y: Array | int) -> Array:
    """The first site of a tile."""
    return np.asarray((x + y * ROW_TILES) * TILE_SITES, np.int32)


@compiled
def span(site: int, other: int) -> int:
    """The delay of a wire in steps of 80 ps, less what even the shortest takes."""
    tile, far = site // TILE_SITES, other // TILE_SITES
    across = abs(tile % ROW_TILES - far % ROW_TILES)
    down = abs(tile // ROW_TILES - far // ROW_TILES)
    return across + down + min(across, 5) + min(down, 5)


@compiled
def settle(layout: Layout, traits: Traits, run: Array, home: int, around: Array) -> bool:
    """Put a `run` of cells in the first room that there is, among the tiles `around` its home."""
    site, occupant, usable, load = layout
    stride = TILE_SITES if traits.rigid[run[0]] else 2
    for tile in home + around:
        tiles = range(tile, tile + (len(run) - 1) // TILE_SITES + 1)
        if not (0 <= tile < len(usable) - len(tiles) and usable[tile : tiles.stop].all()):
            continue
        for first in range(tile * TILE_SITES, (tile + 1) * TILE_SITES, stride):
            there = occupant[first : first + len(run)]
            if np.any((there > 0) & (run > 0)):
                continue
            there += run
            if _legal(occupant, traits, first, len(run)):
                for offset, cell in enumerate(run):
                    site[cell] = first + offset
                    load[site[cell] // TILE_SITES] += traits.pins[cell]
                return True
            there -= run
    return False


@compiled
def shake(
    layout: Layout,
    traits: Traits,
    springs: Springs,
    prices: Array,
    movers: Array,
    lots: Array,
    allowances: Array,
    reach: int,
) -> None:
    """Offer each mover a place within `reach` tiles of itself or of a cell that it is wired to.

    A move is made if it is within its allowance. A tile costs its price times its load squared.
    The fields of a lot, from the lowest, choose a wire, a step across and down, whether to start
    from that wire's other end, how much to move, and to which site of the tile.
    """
    site, occupant, usable, _ = layout
    for n, cell in enumerate(movers):
        lot, first = lots[n], springs.starts[cell]
        wires = springs.starts[cell + 1] - first
        guide = springs.others[first + ((lot & 0xFFFF) * wires >> 16)] if wires else cell
        across = ((lot >> 16 & 0xFF) * (2 * reach + 1) >> 8) - reach
        down = ((lot >> 24 & 0xFF) * (2 * reach + 1) >> 8) - reach
        tile = site[cell if lot >> 32 & 3 else guide] // TILE_SITES + across + down * ROW_TILES
        if not (0 <= tile < len(usable) and usable[tile]):
            continue
        length = max(_ALIGNMENTS[lot >> 34 & 31], 1 + traits.bound[cell])
        aligned = TILE_SITES if traits.rigid[cell] else length
        here = site[cell] & -aligned
        there = tile * TILE_SITES + ((lot >> 39 & 14 | here & 1) & -aligned)
        length = _whole(layout, traits, here, there, length, aligned)
        if length and _cost(layout, traits, springs, prices, here, there, length) < allowances[n]:
            _swap(layout, traits, here, there, length)
            if not (
                _legal(occupant, traits, here, length) and _legal(occupant, traits, there, length)
            ):
                _swap(layout, traits, here, there, length)


@compiled
def _whole(layout: Layout, traits: Traits, here: int, there: int, length: int, aligned: int) -> int:
    """The least length from `length` at which two runs cut nothing and do not meet, or 0."""
    occupant, follows = layout.occupant, traits.follows
    ours, theirs = occupant[here], occupant[there]
    if aligned == 1:
        return 0 if traits.bound[theirs] else 1
    if aligned < TILE_SITES:
        return 0 if traits.rigid[ours] or traits.rigid[theirs] or here == there else length
    if follows[ours] or follows[theirs]:
        return 0
    while follows[occupant[here + length]] or follows[occupant[there + length]]:
        for start in (here, there):
            if not layout.usable[(start + length) // TILE_SITES]:
                return 0
        length += 2
    return length if abs(here - there) >= length else 0


@compiled
def _cost(
    layout: Layout,
    traits: Traits,
    springs: Springs,
    prices: Array,
    here: int,
    there: int,
    length: int,
) -> int:
    site, occupant, _, load = layout
    cost = pins = 0
    for offset in range(length):
        old, new = here + offset, there + offset
        for _ in range(2):
            cell = occupant[old]
            for wire in range(springs.starts[cell], springs.starts[cell + 1]):
                end = site[springs.others[wire]]
                if not (0 <= end - here < length or 0 <= end - there < length):
                    before, after = span(old, end), span(new, end)
                    force = springs.pulls[wire] + springs.stiffness[wire] * (before + after)
                    cost += force * (after - before)
            old, new = new, old
        pins += traits.pins[occupant[old]] - traits.pins[occupant[new]]
        if offset == length - 1 or old % TILE_SITES == TILE_SITES - 1:
            emptier, fuller = old // TILE_SITES, new // TILE_SITES
            if emptier != fuller:
                cost += prices[emptier] * pins * (pins - 2 * load[emptier])
                cost += prices[fuller] * pins * (pins + 2 * load[fuller])
            pins = 0
    return cost


@compiled
def _swap(layout: Layout, traits: Traits, here: int, there: int, length: int) -> None:
    site, occupant, _, load = layout
    for offset in range(length):
        old, new = here + offset, there + offset
        ours, theirs = occupant[old], occupant[new]
        occupant[old], occupant[new], site[ours], site[theirs] = theirs, ours, new, old
        pins = traits.pins[ours] - traits.pins[theirs]
        load[old // TILE_SITES] -= pins
        load[new // TILE_SITES] += pins


@compiled
def _legal(occupant: Array, traits: Traits, first: int, length: int) -> bool:
    """Whether the flip-flops agree on their controls, in all the tiles that a run touches."""
    for tile in range(first & -TILE_SITES, first + length, TILE_SITES):
        reset = 0
        for site in range(tile + 1, tile + TILE_SITES, 2):
            cell, mate = occupant[site], occupant[site ^ 2]
            if cell:
                if mate and traits.enable[cell] != traits.enable[mate]:
                    return False
                if reset and traits.reset[cell] != reset:
                    return False
                reset = traits.reset[cell]
    return True
