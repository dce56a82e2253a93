"""Gathers a netlist's cells into clusters, each of which has more wires within it than without."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from bnnbot.golden.state import Array

_WIDEST_NET = 12
"""A net on more nodes than this says little of which lie together."""

_ROUNDS, _LAST_ROUNDS = 24, 12


class Links(NamedTuple):
    """Pairs of nodes, each pair once, and how many wires' worth joins them."""

    first: Array
    second: Array
    wires: Array

    @classmethod
    def of(cls, nets: Iterable[set[int]]) -> Self:
        """Each net's wire is shared out among the pairs of its nodes."""
        small = (net for net in nets if len(net) <= _WIDEST_NET)
        rows = [(*pair, 2 / len(net)) for net in small for pair in combinations(net, 2)]
        first, second, wires = np.array(rows).reshape(-1, 3).T
        return cls.merged(first.astype(np.int64), second.astype(np.int64), wires)

    @classmethod
    def merged(cls, first: Array, second: Array, wires: Array) -> Self:
        """With repeated pairs added up, and none from a node to itself."""
        apart = first != second
        keys = np.minimum(first, second)[apart] << 32 | np.maximum(first, second)[apart]
        keys, pair = np.unique(keys, return_inverse=True)
        return cls(keys >> 32, keys & (1 << 32) - 1, np.bincount(pair, wires[apart]))


def both_ways(first: Array, second: Array, nodes: int) -> tuple[Array, Array, Array]:
    """List each node's links: where its own start, and each one's other end and number."""
    ends, others = np.append(first, second), np.append(second, first)
    order = np.argsort(ends, kind="stable")
    return np.searchsorted(ends[order], np.arange(nodes + 1)), others[order], order % len(first)


def cluster(nets: Iterable[set[int]], sizes: Sequence[float], most: float) -> Array:
    """Number each node's cluster, whose sizes add up to about `most`. A larger node stays alone.

    In each round, clusters pair off, first those with the most wires between them for their size.
    In the last rounds a full one may still take in a tiny one.
    """
    links, homes, held = Links.of(nets), np.arange(len(sizes)), np.array(sizes)
    for left in reversed(range(_ROUNDS)):
        joint = held[links.first] + held[links.second]
        order = np.argsort(-links.wires / joint, kind="stable")
        tiny = np.minimum(held[links.first], held[links.second]) < most / 16
        order = order[(joint <= most * (1 + tiny * (left < _LAST_ROUNDS) / 4))[order]]
        mates, taken = np.arange(len(held)), set[int]()
        for pair in zip(links.first[order].tolist(), links.second[order].tolist(), strict=True):
            if taken.isdisjoint(pair):
                taken.update(pair)
                mates[pair[1]] = pair[0]
        _, renamed = np.unique(mates, return_inverse=True)
        homes, held = renamed[homes], np.bincount(renamed, held)
        links = Links.merged(renamed[links.first], renamed[links.second], links.wires)
    return homes
