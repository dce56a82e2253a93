"""Says where on an ECP5 each block RAM and multiplier goes, and about where the logic will lie."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from bnnbot.boards.placing.clusters import Links, both_ways, cluster
from bnnbot.boards.placing.die import Die, Tile
from bnnbot.boards.placing.moves import site_at
from bnnbot.boards.placing.packed import Packed
from bnnbot.boards.placing.timing import Timing
from bnnbot.golden.compiler import compiled
from bnnbot.golden.state import Array

CLUSTER_LUTS = 80

_FLIP_FLOP_LUTS = 0.4
"""The room that a flip-flop takes, if it has no LUT of its own."""

_TILE_LUTS = 4.4
"""What to plan for a tile of 8, so that there are wires to spare."""

_HEATS, _SWEEPS = np.geomspace(3000, 15, 150), 700
"""What a move may cost at each stage, in tiles of one wire, and the moves of each node there."""

_LONG_WIRE = 25
"""A wire of this many tiles counts double."""

_GOAL, _URGENCY = 0.7, 0.15
"""The share of the clock's period for paths between clusters, and how much a late one counts."""

Group = tuple[Array, list[Tile]]
"""Some nodes, and the sites that they may take."""


def plan_floor(design: Packed, die: Die, clock_mhz: float) -> dict[str, Tile]:
    """The tile planned for each cell, by its name before packing. A block's is its very place."""
    kinds = np.array([cell["type"] for cell in design.cells])
    is_block = np.isin(kinds, list(die.blocks))
    homes, held, links = _clusters(design, is_block)

    # Blocks and large clusters each need a site to themselves, and small ones go anywhere.
    large = np.flatnonzero(held > CLUSTER_LUTS / 4)
    small = np.setdiff1d(np.arange(len(held)), [*homes[is_block], *large])
    sites = _logic_sites(die, len(large), held.sum())
    groups = [
        *((homes[kinds == kind], list(own)) for kind, own in die.blocks.items()),
        (large, sites),
        (small, sites * (1 + len(small) // len(sites))),
    ]
    timing, (nets, drivers, loads) = Timing(design), design.ends
    shares = _URGENCY / np.bincount(nets)[nets]

    def links_at(places: Array) -> Links:
        urgency = timing.urgency(site_at(*places[homes].T), _GOAL * 1000 / clock_mhz, fading=0.87)
        some = np.flatnonzero(urgency)
        urgent = homes[drivers[some]], homes[loads[some]], (shares * urgency)[some]
        return Links.merged(*map(np.append, links, urgent))

    places = _anneal(len(held), links_at, groups)
    return {design.origin(cell): (x, y) for cell, (x, y) in enumerate(places[homes].tolist())}


def _clusters(design: Packed, is_block: Array) -> tuple[Array, Array, Links]:
    """Each cell's cluster, each cluster's LUTs, and their links. No run is split between two."""
    leaders = np.array([design.host(name) for name in design.names])
    sizes = np.where(is_block, 0, 0.1)
    for run in design.runs:
        leaders[[cell for cell in run if cell]] = first = run[0] or run[1]
        sizes[first] = len(run) / 2 if run[0] else _FLIP_FLOP_LUTS
    leaders, nodes = np.unique(leaders[leaders], return_inverse=True)
    nets: dict[int, set[int]] = defaultdict(set)
    for wire in design.wires:
        nets[wire.net] |= {wire.driver, wire.load}
    rooms = np.where(is_block, 2 * CLUSTER_LUTS, sizes)[leaders]
    clusters = cluster(_among(nets.values(), nodes), rooms.tolist(), CLUSTER_LUTS)
    homes = clusters[nodes]
    return homes, np.bincount(clusters, sizes[leaders]), Links.of(_among(nets.values(), homes))


def _among(nets: Iterable[set[int]], groups: Array) -> Iterator[set[int]]:
    group_of = groups.tolist()
    return ({group_of[cell] for cell in net} for net in nets)


def _logic_sites(die: Die, clusters: int, luts: float) -> list[Tile]:
    """An even grid, with room for all the clusters and a few more."""
    count = (clusters + 1) * max(die.width * die.height * _TILE_LUTS / luts, 1.05)
    rows = int(np.ceil(np.sqrt(count * die.height / die.width)))
    columns = int(np.ceil(count / rows))
    return [
        (int((x + 0.5) * die.width / columns), int((y + 0.5) * die.height / rows))
        for x in range(columns)
        for y in range(rows)
    ]


def _anneal(nodes: int, links_at: Callable[[Array], Links], groups: list[Group]) -> Array:
    """Give the nodes of each group different sites of that group, with short links between all."""
    rng, sites = np.random.default_rng(0), np.array([site for _, own in groups for site in own])
    site_of, choices, first = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), 0
    nearest = np.zeros((len(sites), len(sites)), np.int32)
    for members, own in groups:
        ours = slice(first, first + len(own))
        distances = ((sites[ours, None] - sites[ours]) ** 2).sum(axis=2)
        nearest[ours, : len(own)] = first + np.argsort(distances, kind="stable")
        site_of[members] = first + rng.permutation(len(own))[: len(members)]
        choices[members], first = len(own) - 1, ours.stop
    node_at = np.full(len(sites), -1)
    node_at[site_of] = np.arange(nodes)

    movers = np.tile(np.arange(nodes), _SWEEPS)
    for heat in _HEATS:
        links = links_at(sites[site_of])
        starts, others, link = both_ways(links.first, links.second, nodes)
        graph = starts, others, links.wires[link]
        ranks = 1 + (choices[movers] * rng.random(len(movers)) ** 3).astype(np.int64)
        allowances = rng.exponential(heat, len(movers))
        _swap(graph, sites, nearest, site_of, node_at, movers, ranks, allowances)
    return sites[site_of]


@compiled
def _swap(
    graph: tuple[Array, Array, Array],
    sites: Array,
    nearest: Array,
    site_of: Array,
    node_at: Array,
    movers: Array,
    ranks: Array,
    allowances: Array,
) -> None:
    """Swap each mover to the site of its rank in `nearest`, if that is within its allowance."""
    for n in range(len(movers)):
        node = movers[n]
        here = site_of[node]
        there = nearest[here, ranks[n]]
        other = node_at[there]
        cost = _cost(graph, sites, site_of, node, other, there)
        if other >= 0:
            cost += _cost(graph, sites, site_of, other, node, here)
        if cost < allowances[n]:
            node_at[here], node_at[there], site_of[node] = other, node, there
            if other >= 0:
                site_of[other] = here


@compiled
def _cost(
    graph: tuple[Array, Array, Array], sites: Array, site_of: Array, node: int, other: int, to: int
) -> float:
    """How much longer a node's links would be at the site `to`, except any to the `other`."""
    starts, neighbours, wires = graph
    cost, here = 0.0, site_of[node]
    for link in range(starts[node], starts[node + 1]):
        if neighbours[link] != other:
            x, y = sites[site_of[neighbours[link]], 0], sites[site_of[neighbours[link]], 1]
            new = abs(sites[to, 0] - x) + abs(sites[to, 1] - y)
            old = abs(sites[here, 0] - x) + abs(sites[here, 1] - y)
            cost += wires[link] * (new - old) * (1 + (new + old) / _LONG_WIRE)
    return cost
