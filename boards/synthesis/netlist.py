"""Reading a module of Yosys's JSON netlist."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

Cell = dict[str, Any]
Cells = dict[str, Cell]
Pin = tuple[str, str, int]
"""A cell's name, a port, and a bit of it."""


def pins(name: str, cell: Cell, direction: str) -> Iterator[tuple[Pin, int]]:
    """A cell's inputs or outputs that are on a net, each with its net."""
    for port, nets in cell["connections"].items():
        if cell["port_directions"][port] == direction:
            yield from (
                ((name, port, n), net) for n, net in enumerate(nets) if isinstance(net, int)
            )


def loads_of(cells: Cells) -> dict[int, list[Pin]]:
    """The inputs on each net."""
    loads = defaultdict(list)
    for name, cell in cells.items():
        for pin, net in pins(name, cell, "input"):
            loads[net].append(pin)
    return loads
