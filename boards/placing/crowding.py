"""How many wires want to pass through each tile."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bnnbot.boards.placing.moves import ROW_TILES, TILE_SITES
from bnnbot.golden.state import Array

_DETOUR = 4
"""The router goes round a crowd by about this many tiles."""


def crowding(site: Array, ends: Array, tiles: int) -> Array:
    """Spread each net over its bounding box. `ends` are the wires' nets, drivers and loads."""
    nets, drivers, loads = ends[:, np.argsort(ends[0], kind="stable")]
    places = np.stack(np.divmod(site // TILE_SITES, ROW_TILES), axis=1)
    starts = np.flatnonzero(np.diff(nets, prepend=-1))
    sources, sinks = places[drivers[starts]], places[loads]
    low = np.minimum(sources, np.minimum.reduceat(sinks, starts))
    high = np.maximum(sources, np.maximum.reduceat(sinks, starts)) + 1
    branching = np.maximum(1, 0.55 * np.sqrt(np.diff(starts, append=len(nets))))
    density = branching * ((high - low).sum(axis=1) - 1) / (high - low).prod(axis=1)

    # Each box is marked at its corners, and filled by two running sums.
    window = 2 * _DETOUR + 1
    grid = np.zeros((tiles // ROW_TILES + window, ROW_TILES + window))
    for (rows, down), (columns, across) in product([(low, 1), (high, -1)], repeat=2):
        np.add.at(grid, (rows[:, 0] + _DETOUR, columns[:, 1] + _DETOUR), down * across * density)
    filled = grid.cumsum(0).cumsum(1)[:-1, :-1]
    return np.asarray(sliding_window_view(filled, (window, window)).mean(axis=(2, 3)).ravel())
