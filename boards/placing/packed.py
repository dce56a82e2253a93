"""The netlist that nextpnr packs for an ECP5, as the numbers that a placer needs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bnnbot.boards.placing.moves import Traits
from bnnbot.boards.synthesis.netlist import Cell, Cells, pins

_CLOCKS = ("CLK", "WCK")
_DEDICATED = ("FCI", "WAD", "WD", "DI")
_RAM_PARTS = [*(f"$DPRAM_COMB{n}" for n in range(4)), "$RAMW_BLOCK0", "$RAMW_BLOCK1"]


class Wire(NamedTuple):
    """From the cell that drives a `net` to a `port` of another. Some need no routing."""

    net: int
    driver: int
    load: int
    port: str
    routed: bool


class Packed:
    """The `cells` by number from 1, their `wires`, and the `runs` of sites that they must fill."""

    def __init__(self, cells: Cells) -> None:
        self.names, self.cells = ["", *cells], [{"type": ""}, *cells.values()]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.outputs = {
            net: (self.host(name), port)
            for name, cell in cells.items()
            for (_, port, _), net in pins(name, cell, "output")
        }
        """For each net, the cell and the port that drive it."""
        self.wires = [wire for name, cell in cells.items() for wire in self._wires(name, cell)]
        self.ends = np.array([wire[:3] for wire in self.wires], np.int32).T
        """Each wire's net, each one's driver, and each one's load."""
        self.runs = sorted(self._runs(), key=len, reverse=True)

    def origin(self, number: int) -> str:
        """The name of the cell from which packing made this one."""
        return re.sub(r"\$(CCU2|DPRAM|RAMW)_\w+$", "", self.names[number])

    def host(self, name: str) -> int:
        """The number of the cell whose site this one is at: its own, but for a RAM's write port."""
        return self.numbers[name.replace("$RAMW_SLICE", "$RAMW_BLOCK0")]

    def _wires(self, name: str, cell: Cell) -> Iterator[Wire]:
        logic = cell["type"] in ("TRELLIS_COMB", "TRELLIS_FF")
        for (_, port, _), net in pins(name, cell, "input"):
            if net in self.outputs and not port.startswith(_CLOCKS):
                dedicated = logic and port.startswith(_DEDICATED)
                yield Wire(net, self.outputs[net][0], self.host(name), port, not dedicated)

    def _runs(self) -> Iterator[list[int]]:
        carries = {wire.driver: wire.load for wire in self.wires if wire.port == "FCI"}
        mates = {w.driver: w.load for w in self.wires if w.port == "DI" and not w.routed}
        later = {*carries.values(), *mates.values()}
        for number, (name, cell) in enumerate(zip(self.names, self.cells, strict=True)):
            if number in later:
                continue
            if cell["type"] == "TRELLIS_FF":
                yield [0, number]
            elif cell["type"] == "TRELLIS_RAMW":
                luts = [self.numbers[name.replace("$RAMW_SLICE", part)] for part in _RAM_PARTS]
                yield [each for lut in luts for each in (lut, mates.get(lut, 0))]
            elif cell["type"] == "TRELLIS_COMB" and not name.endswith(tuple(_RAM_PARTS)):
                luts = [number]
                while luts[-1] in carries:
                    luts.append(carries[luts[-1]])
                yield [each for lut in luts for each in (lut, mates.get(lut, 0))]

    def traits(self) -> Traits:
        """What decides where each cell can go."""
        traits = Traits(*np.zeros((len(Traits._fields), len(self.cells)), np.int32))
        ends = [(wire.net, wire.load) for wire in self.wires if wire.routed]
        ends += {(wire.net, wire.driver) for wire in self.wires if wire.routed}
        np.add.at(traits.pins, [cell for _, cell in ends], 1)
        for run in self.runs:
            cells, luts = [cell for cell in run if cell], run[::2]
            traits.bound[cells], traits.follows[luts[1:]] = len(cells) > 1, 1
            traits.rigid[luts] = len(luts) > 1
        kinds: dict[object, int] = {}
        for number, cell in enumerate(self.cells):
            if cell["type"] == "TRELLIS_FF":
                reset = _controls(cell, "CLK", "LSR", "CLKMUX", "LSRMUX", "SRMODE")
                enable = _controls(cell, "CE", "CEMUX", "GSR")
                traits.reset[number] = kinds.setdefault(reset, len(kinds) + 1)
                traits.enable[number] = kinds.setdefault(enable, len(kinds) + 1)
        return traits


def _controls(cell: Cell, *names: str) -> str:
    given = {"SRMODE": "LSR_OVER_CE"} | cell["parameters"] | cell["connections"]
    return str([given.get(name) or None for name in names])
