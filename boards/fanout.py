"""Copies the drivers of heavily loaded nets, which neither Yosys nor nextpnr does.

A wide memory spans the die, and one flip-flop takes 8 ns to reach a thousand loads along it. A copy
for each neighbourhood of loads takes 3. The netlist computes exactly what it did before.
"""

import copy
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count
from typing import Any

MOST_LOAD = 96
BLOCK_RAM_LOAD = 12
"""A block RAM is so much larger than a LUT that it counts as this many loads."""

_COPIED = {"TRELLIS_FF": "Q", "LUT4": "Z"}
_LOCAL_LOADS = 8
"""Nets with more loads than this say nothing of which cells will be placed together."""

Pin = tuple[str, str, int]
"""A cell's name, a port, and a bit of it."""


def spread_loads(module: dict[str, Any]) -> None:
    """Rewrite a module of Yosys's JSON netlist for ECP5, so that no net has above `MOST_LOAD`."""
    cells = module["cells"]
    loads: dict[int, list[Pin]] = defaultdict(list)
    touching: dict[int, list[str]] = defaultdict(list)
    for name, cell in cells.items():
        for pin, net in _pins(name, cell):
            touching[net].append(name)
            if cell["port_directions"][pin[1]] == "input":
                loads[net].append(pin)
    neighbours = {
        name: [
            c for _, n in _pins(name, cell) if len(loads[n]) <= _LOCAL_LOADS for c in touching[n]
        ]
        for name, cell in cells.items()
    }

    nets = [net for wire in module["netnames"].values() for net in wire["bits"]]
    new_nets = count(max(net for net in [*touching, *nets] if isinstance(net, int)) + 1)
    for name, cell in list(cells.items()):
        if port := _COPIED.get(cell["type"]):
            groups = _neighbourhoods(loads[cell["connections"][port][0]], neighbours, cells)
            for group, net in zip(groups[1:], new_nets, strict=False):
                cells[f"{name}_copy{net}"] = twin = copy.deepcopy(cell)
                twin["connections"][port] = [net]
                for pin, source in _pins(f"{name}_copy{net}", twin):
                    loads[source] += [pin] if pin[1] != port else []
                for load, load_port, bit in group:
                    cells[load]["connections"][load_port][bit] = net


def _pins(name: str, cell: dict[str, Any]) -> Iterator[tuple[Pin, int]]:
    for port, nets in cell["connections"].items():
        yield from (
            ((name, port, bit), net) for bit, net in enumerate(nets) if isinstance(net, int)
        )


def _neighbourhoods(
    pins: list[Pin], neighbours: dict[str, list[str]], cells: dict[str, Any]
) -> list[list[Pin]]:
    """Divide `pins` into groups of about `MOST_LOAD`, each grown outwards from one cell."""

    def load(name: str) -> int:
        return BLOCK_RAM_LOAD if cells[name]["type"] == "DP16KD" else 1

    if sum(load(name) for name, _, _ in pins) <= MOST_LOAD:
        return [pins]
    left: dict[str, list[Pin]] = defaultdict(list)
    for pin in pins:
        left[pin[0]].append(pin)
    groups = []
    while left:
        group: list[Pin] = []
        queue: deque[str] = deque()
        seen, total = set(), 0
        while left and total < MOST_LOAD:
            name = queue.popleft() if queue else next(iter(left))
            if name in left:
                total += load(name) * len(left[name])
                group += left.pop(name)
            fresh = [other for other in neighbours.get(name, []) if other not in seen]
            seen.update(fresh)
            queue.extend(fresh)
        groups.append(group)
    return groups
