"""The longest path through each wire, with about the delays that nextpnr gives speed grade 6."""

from collections import defaultdict
from graphlib import TopologicalSorter

import numpy as np

from bnnbot.boards.placing.moves import span
from bnnbot.boards.placing.packed import Packed
from bnnbot.boards.synthesis.netlist import Cell
from bnnbot.golden.compiler import compiled
from bnnbot.golden.state import Array

_WIRE_NS, _STEP_NS, _BRANCH_NS = 0.45, 0.08, 0.1
"""The shortest wire, each step of its `span`, and each doubling of its loads."""

_LEAST, _MOST = 0.02, 100
"""The bounds of an urgency."""

_NEVER = -1e3
_END = 0
"""The net at which all paths end."""


class Timing:
    """The arcs of a design, each of which is a wire and a way through its load."""

    def __init__(self, design: Packed) -> None:
        outputs, sources, arcs = defaultdict(list), defaultdict(list), []
        self._launches = np.full(max(design.outputs) + 1, _NEVER)
        for net, (cell, port) in design.outputs.items():
            outputs[cell].append((net, port))
            self._launches[net] = _launch(design.cells[cell], port)
        loads = np.bincount(design.ends[0]).tolist()
        for number, (net, driver, load, port, routed) in enumerate(design.wires):
            wire = routed * (_WIRE_NS + _BRANCH_NS * (loads[net].bit_length() - 1))
            for output, delay in _arcs(design.cells[load], port, outputs[load]):
                arcs.append((number, net, output, driver, load if routed else driver, wire + delay))
                sources[output].append(net)
        rank = {net: n for n, net in enumerate(TopologicalSorter(sources).static_order())}
        table = np.array(sorted(arcs, key=lambda arc: rank[arc[1]]))
        self._arcs, self._delays = table[:, :-1].astype(np.int32), table[:, -1].copy()
        self._urgency = np.full(len(design.wires), _LEAST)

    def urgency(self, site: Array, goal_ns: float, fading: float) -> Array:
        """How much shortening each wire is worth, in wires.

        From call to call it grows while a path through the wire misses the goal, and else is
        multiplied by `fading`.
        """
        growth = ((self.paths_ns(site) / goal_ns) ** 4).clip(fading, 2)
        self._urgency = (self._urgency * growth).clip(_LEAST, _MOST)
        return np.asarray(self._urgency - _LEAST)

    def paths_ns(self, site: Array) -> Array:
        """For each wire, the longest path between registers that takes it, or 0."""
        paths = np.zeros(len(self._urgency))
        _analyse(self._arcs, self._delays.copy(), site, self._launches.copy(), paths)
        return paths


def _launch(cell: Cell, port: str) -> float:
    if cell["type"] == "DP16KD":
        return 1.0 if cell["parameters"].get(f"REGMODE_{port[2]}") == "OUTREG" else 5.8
    return 0.52 if cell["type"] == "TRELLIS_FF" else _NEVER


def _arcs(cell: Cell, port: str, outputs: list[tuple[int, str]]) -> list[tuple[int, float]]:
    """The nets that an input reaches through a cell, and how soon."""
    if cell["type"] == "MULT18X18D":
        return [(net, 3.9) for net, _ in outputs]
    if cell["type"] == "TRELLIS_COMB" and port in ("A", "B", "C", "D", "FCI"):
        delays = {"F": 0.44, "FCO": 0.04} if port == "FCI" else {"F": 0.24, "FCO": 0.45}
        return [(net, delays[output]) for net, output in outputs]
    if cell["type"] == "TRELLIS_IO":
        return []
    return [(_END, 0.0 if port in ("DI", "M", "CE") else 0.4)]


@compiled
def _analyse(arcs: Array, delays: Array, site: Array, arrivals: Array, paths: Array) -> None:
    for n, (_, net, output, driver, load) in enumerate(arcs):
        delays[n] += _STEP_NS * span(site[driver], site[load])
        arrivals[output] = max(arrivals[output], arrivals[net] + delays[n])
    remaining = np.full(len(arrivals), _NEVER)
    remaining[_END] = 0
    for n in range(len(arcs) - 1, -1, -1):
        wire, net, output = arcs[n, :3]
        remaining[net] = max(remaining[net], delays[n] + remaining[output])
        paths[wire] = max(paths[wire], arrivals[net] + delays[n] + remaining[output])
