"""Simulated annealing of every LUT and flip-flop, from about where the floorplan has them."""

import re
from collections.abc import Mapping
from itertools import product

import numpy as np

from bnnbot.boards.placing.clusters import both_ways
from bnnbot.boards.placing.crowding import crowding
from bnnbot.boards.placing.die import Die, Tile
from bnnbot.boards.placing.moves import (
    ROW_TILES,
    SLICE_SITES,
    TILE_SITES,
    Layout,
    Springs,
    Traits,
    settle,
    shake,
    site_at,
)
from bnnbot.boards.placing.packed import Packed
from bnnbot.boards.placing.timing import Timing
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.state import Array

_HEATS, _SWEEPS = np.geomspace(18, 0.5, 360), 8
"""What a move may cost at each stage, in steps of one wire, and the moves of each cell there."""

_STEP = 400
"""What one such step costs, so that all costs are whole numbers."""

_GOAL = 0.85
"""The share of the clock's period to aim for, as the router will lengthen some wires."""

_SOFTNESS = 16
"""An urgent wire's cost is quadratic past about this span, so that a cell comes to rest between."""

_LEAST_PRICE, _MOST_PRICE, _CROWDED = 2, 50, 88
"""The price of a tile's pins rises while more wires than `_CROWDED` want to pass through it."""

_PARTS = {"TRELLIS_COMB": "K{}", "TRELLIS_FF": "FF{}", "TRELLIS_RAMW": "RAMW"}


def place(design: Packed, die: Die, plan: Mapping[str, Tile], clock_mhz: float, seed: int) -> float:
    """Write each cell's place into it, and return the clock that this should allow, in MHz."""
    traits = design.traits()
    layout = _first_layout(design, traits, die, plan)
    longest_ns, sites = _anneal(design, traits, layout, 1000 / clock_mhz, seed)
    for name, cell in zip(design.names, design.cells, strict=True):
        if part := _PARTS.get(cell["type"]):
            tile, site = divmod(int(sites[design.host(name)]), TILE_SITES)
            slice_ = f"X{tile % ROW_TILES}/Y{tile // ROW_TILES}/SLICE{'ABCD'[site // SLICE_SITES]}"
            cell["attributes"]["BEL"] = f"{slice_}.{part.format(site // 2 % 2)}"
    return 1000 / longest_ns


def _first_layout(design: Packed, traits: Traits, die: Die, plan: Mapping[str, Tile]) -> Layout:
    """Each run as near as there is room to where its cells are planned, the longest first."""
    tiles = ROW_TILES * (die.height + 1)
    sizes = len(design.cells), tiles * TILE_SITES, tiles, tiles
    layout = Layout(*(np.zeros(size, np.int32) for size in sizes))
    layout.usable[[x + y * ROW_TILES for x, y in die.logic]] = 1
    for number, cell in enumerate(design.cells[1:], 1):
        if tile := re.match(r"X(\d+)/Y(\d+)", cell["attributes"].get("BEL", "")):
            layout.site[number] = site_at(*map(int, tile.groups()))

    steps = product(range(-die.width, die.width), range(-die.height, die.height))
    around = np.array([x + y * ROW_TILES for x, y in sorted(steps, key=lambda s: np.dot(s, s))])
    for run in design.runs:
        origins = (design.origin(cell) for cell in run if cell)
        x, y = next((plan[name] for name in origins if name in plan), (die.width // 2, 0))
        if not settle(layout, traits, np.array(run, np.int32), x + y * ROW_TILES, around):
            raise BnnbotError("its logic does not fit the FPGA")
    return layout


def _anneal(
    design: Packed, traits: Traits, layout: Layout, period_ns: float, seed: int
) -> tuple[float, Array]:
    """The shortest longest path of the last stages, and the cells' sites that gave it."""
    rng, timing, site = np.random.default_rng(seed), Timing(design), layout.site
    routed = np.flatnonzero([wire.routed for wire in design.wires])
    nets, drivers, loads = ends = design.ends[:, routed]
    starts, others, wire = both_ways(drivers, loads, len(design.cells))
    shares = np.bincount(nets)[nets] ** -0.5  # A net's wires overlap.
    prices = np.full(len(layout.usable), float(_LEAST_PRICE))
    movers, best = np.array([run[0] or run[1] for run in design.runs], np.int32), (np.inf, site)
    for stage, heat in enumerate(_HEATS):
        left = 1 - stage / len(_HEATS)
        urgency = timing.urgency(site, _GOAL * period_ns, fading=1 - 0.1 * left**2)[routed]
        if stage % 4 == 0:
            excess = crowding(site, ends, len(prices)).clip(1) / _CROWDED
            prices = (prices * excess**0.6).clip(_LEAST_PRICE, _MOST_PRICE)
        forces = 1 + urgency, (0.1 + urgency) / _SOFTNESS
        pulls, stiffness = (np.rint(_STEP * shares * f).astype(np.int32)[wire] for f in forces)
        springs, reach = Springs(starts, others, pulls, stiffness), 1 + int(heat**0.5)
        movers = movers[np.argsort(site[movers])]
        for _ in range(_SWEEPS):
            lots = rng.integers(1 << 62, size=len(movers))
            allowances = rng.exponential(_STEP * heat, len(movers))
            shake(layout, traits, springs, prices.astype(np.int32), movers, lots, allowances, reach)
        if left < 0.15 and (longest := timing.paths_ns(site).max()) < best[0]:
            best = longest, site.copy()
    return best
