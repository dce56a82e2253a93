"""Yosys and nextpnr from YoWASP, run on one design with the settings that its FPGA needs."""

import json
from copy import deepcopy
from importlib.metadata import version
from pathlib import Path
from typing import Any

from amaranth.build import ResourceError
from amaranth.build.run import BuildPlan

from bnnbot.boards.board import Board
from bnnbot.boards.placing.die import Tile, die_of
from bnnbot.boards.placing.floorplan import plan_floor
from bnnbot.boards.placing.packed import Packed
from bnnbot.boards.placing.placer import place
from bnnbot.boards.synthesis.families import ECP5, Family
from bnnbot.boards.synthesis.fanout import spread_loads
from bnnbot.boards.synthesis.netlist import write_packed
from bnnbot.boards.synthesis.output_registers import absorb_registers
from bnnbot.boards.synthesis.routing import Routing, route
from bnnbot.boards.synthesis.same_logic import require_same_logic
from bnnbot.boards.synthesis.top import Top
from bnnbot.boards.tools import run_tool
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network

NAME = "bnnbot"

_PACKED = "packed.json"

_SURE = 0.97
"""The router can reach this share of the clock that the placer expects."""


def plan_build(network: Network, board: Board, **overrides: object) -> BuildPlan:
    """Amaranth's files and commands for `network` on `board`."""
    try:
        # File names and line numbers would change the placement.
        return board.platform().prepare(Top(network, board), NAME, emit_src=False, **overrides)
    except (NameError, ResourceError) as error:
        raise BnnbotError(f"{board.name}'s pins: {error}") from error


def _prepare(module: dict[str, Any], design: Packed, board: Board) -> dict[str, Tile]:
    """Tie the blocks of an ECP5's netlist to their places, and copy its far-reaching drivers.

    `design` is the netlist once packed. Return about where each cell should lie.
    """
    die, cells = die_of(board.device), module["cells"]
    planned = plan_floor(design, die, board.clock_mhz)
    # The cells that packing adds have other names the next time, so those are left out.
    plan = {name: planned.get(name, (0, 0)) for name in cells}
    for name, cell in cells.items():
        if places := die.blocks.get(cell["type"]):
            cell["attributes"]["BEL"] = places[plan[name]]
    before = deepcopy(cells)
    require_same_logic(before, cells, spread_loads(module, plan))
    return plan


class Toolchain:
    """The steps from `network` on `board` to `bitstream`, and the files between them."""

    def __init__(self, network: Network, board: Board, family: Family, folder: Path) -> None:
        self._board, self._family, self._folder = board, family, folder
        self.netlist, self.bitstream = folder / f"{NAME}.json", folder / f"{NAME}{family.suffix}"
        self._floorplan: dict[str, Tile] = {}
        self._plan = plan_build(
            network,
            board,
            verbose=True,
            script_after_read=family.prelude,
            synth_opts=family.synthesis,
            nextpnr_opts=f"--timing-allow-fail {family.placing}",
        )
        # Any later command only wraps the bitstream for one programmer, as dfu-suffix does.
        commands = json.loads(self._plan.files[f"{self._plan.script}.json"])["commands"][:3]
        self._yosys, self._nextpnr, self._pack = ([f"yowasp-{c[0]}", *c[1:]] for c in commands)
        tools = [version(command[0]) for command in (self._yosys, self._nextpnr)]
        self.inputs = f"{self._plan.digest().hex()} {tools}"
        """Changes with the design and with the tools."""

    def synthesize(self) -> None:
        """Write the `netlist` that is placed."""
        self._plan.extract(self._folder)
        run_tool(self._yosys, self._folder)
        netlist, board = json.loads(self.netlist.read_bytes()), self._board
        module = netlist["modules"][NAME]
        kinds = [cell["type"] for cell in module["cells"].values()]
        needed = sum(kind.startswith(("DP16KD", "SB_RAM40_4K")) for kind in kinds)
        if needed > (blocks := board.fpga.blocks):  # The placer would try forever.
            raise BnnbotError(f"it needs {needed} block RAMs, and {board.name} has {blocks}")
        if self._family is ECP5:
            absorb_registers(module)
            self.netlist.write_text(json.dumps(netlist))
            self._floorplan = _prepare(module, Packed(self._packed()["cells"]), board)
            self.netlist.write_text(json.dumps(netlist))

    def pack(self) -> None:
        """Write the `bitstream` of the last routing."""
        run_tool(self._pack, self._folder)

    def place_and_route(self, seed: int, wanted_mhz: float) -> Routing | None:
        """Place from `seed`, and route. None means that the router would never finish.

        An ECP5's router rips up paths that miss `wanted_mhz`, or as much as its placement allows.
        Each seed keeps its own log.
        """
        nextpnr = [word.replace(f"{NAME}.tim", f"seed-{seed}.tim") for word in self._nextpnr]
        nextpnr += ["--seed", str(seed)]
        if self._family is not ECP5:
            return route(nextpnr, self._folder)
        module, board = self._packed(), self._board
        design, die = Packed(module["cells"]), die_of(board.device)
        allowed = place(design, die, self._floorplan, board.clock_mhz, seed)
        # What nextpnr finds here overrides its command line.
        module["settings"]["target_freq"] = f"{1e6 * min(wanted_mhz, _SURE * allowed):.0f}.0"
        del module["settings"]["seed"]
        write_packed(module, self._folder / _PACKED)
        nextpnr = [_PACKED if word == self.netlist.name else word for word in nextpnr]
        nextpnr += ["--no-pack"]
        return route([*nextpnr, "--tmg-ripup"], self._folder) or route(nextpnr, self._folder)

    def _packed(self) -> dict[str, Any]:
        """The netlist's module, in the cells that an ECP5 has."""
        at = self._nextpnr.index("--textcfg")
        packing = [*self._nextpnr[:at], *self._nextpnr[at + 2 :], "--pack-only"]
        run_tool([*packing, "--write", _PACKED], self._folder)
        module: dict[str, Any] = json.loads((self._folder / _PACKED).read_bytes())["modules"]["top"]
        return module
