"""Reading and writing a module of Yosys's JSON netlist."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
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


def write_packed(module: dict[str, Any], path: Path) -> None:
    """Write a module that nextpnr has packed, for it to read again.

    It would forget a port that has no net, and then not tie that input off in the bitstream.
    """
    for cell in module["cells"].values():
        cell["connections"] = {port: nets or ["x"] for port, nets in cell["connections"].items()}
    path.write_text(json.dumps({"modules": {"top": module}}))
