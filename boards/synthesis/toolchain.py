"""Yosys and nextpnr from YoWASP, run on one design with the settings that its FPGA needs."""

import json
from collections.abc import Mapping
from copy import deepcopy
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from amaranth.build import ResourceError
from amaranth.build.run import BuildPlan

from bnnbot.boards.board import Board
from bnnbot.boards.synthesis.families import ECP5, Family
from bnnbot.boards.synthesis.fanout import spread_loads
from bnnbot.boards.synthesis.floorplan import die_of, plan_floor
from bnnbot.boards.synthesis.output_registers import absorb_registers
from bnnbot.boards.synthesis.same_logic import require_same_logic
from bnnbot.boards.synthesis.top import Top
from bnnbot.boards.tools import run_tool
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network

NAME = "bnnbot"

MOST_PASSES = 150
"""The ECP5's router is stopped after this many passes: on some paths it would try for hours."""

CONGESTED_PASS, CONGESTED_WIRES = 20, 500
"""It is stopped at this pass if it still overuses this many wires, as it would never finish."""


class Routing(NamedTuple):
    """What nextpnr reports of a placed and routed design."""

    fmax_mhz: float
    resources: Mapping[str, int]


class _EndlessRoutingError(Exception):
    pass


def plan_build(network: Network, board: Board, **overrides: object) -> BuildPlan:
    """Amaranth's files and commands for `network` on `board`."""
    try:
        # File names and line numbers would change the placement.
        return board.platform().prepare(Top(network, board), NAME, emit_src=False, **overrides)
    except (NameError, ResourceError) as error:
        raise BnnbotError(f"{board.name}'s pins: {error}") from error


def edit_netlist(module: dict[str, Any], device: str) -> None:
    """Do for an ECP5 what Yosys and nextpnr leave undone."""
    absorb_registers(module)
    places = plan_floor(module["cells"], die_of(device))
    before = deepcopy(module["cells"])
    require_same_logic(before, module["cells"], spread_loads(module, places))


class Toolchain:
    """The steps from `network` on `board` to `bitstream`, and the files between them."""

    def __init__(self, network: Network, board: Board, family: Family, folder: Path) -> None:
        self._board, self._family, self._folder = board, family, folder
        self.netlist, self.bitstream = folder / f"{NAME}.json", folder / f"{NAME}{family.suffix}"
        self._plan = plan_build(
            network,
            board,
            verbose=True,
            script_after_read=family.prelude,
            synth_opts=family.synthesis,
            nextpnr_opts=f"--report report.json --timing-allow-fail {family.placing}",
        )
        # Any later command only wraps the bitstream for one programmer, as dfu-suffix does.
        commands = json.loads(self._plan.files[f"{self._plan.script}.json"])["commands"][:3]
        self._yosys, self._nextpnr, self._pack = ([f"yowasp-{c[0]}", *c[1:]] for c in commands)
        tools = [version(command[0]) for command in (self._yosys, self._nextpnr)]
        self.inputs = f"{self._plan.digest().hex()} {tools}"
        """Changes with the design and with the tools."""

    def synthesize(self) -> None:
        """Write the `netlist` that nextpnr places."""
        self._plan.extract(self._folder)
        run_tool(self._yosys, self._folder)
        netlist, board = json.loads(self.netlist.read_bytes()), self._board
        module = netlist["modules"][NAME]
        kinds = [cell["type"] for cell in module["cells"].values()]
        needed = sum(kind.startswith(("DP16KD", "SB_RAM40_4K")) for kind in kinds)
        if needed > (blocks := board.fpga.blocks):  # The placer would try forever.
            raise BnnbotError(f"it needs {needed} block RAMs, and {board.name} has {blocks}")
        if self._family is ECP5:
            edit_netlist(module, board.device)
            self.netlist.write_text(json.dumps(netlist))

    def pack(self) -> None:
        """Write the `bitstream` of the last routing."""
        run_tool(self._pack, self._folder)

    def place_and_route(self, seed: int, *, insists: bool) -> Routing | None:
        """Place from `seed`, and route. None means that the router would never finish.

        If it `insists`, an ECP5's router goes on ripping up the paths that miss the clock. Each
        seed keeps its own log.
        """
        options = ["--tmg-ripup"] * (insists and self._family is ECP5)
        nextpnr = [word.replace(f"{NAME}.tim", f"seed-{seed}.tim") for word in self._nextpnr]
        passes: list[int] = []

        def watch(line: str) -> None:
            # Only its log shows how the ECP5's router is getting on: "iter=3 ... overused=812 ...".
            figures = dict(word.split("=", 1) for word in line.split() if "=" in word)
            if {"iter", "overused"} <= figures.keys():
                passes.append(int(figures["overused"]))
                congested = len(passes) == CONGESTED_PASS and passes[-1] > CONGESTED_WIRES
                if congested or len(passes) == MOST_PASSES:
                    raise _EndlessRoutingError

        try:
            run_tool([*nextpnr, "--seed", str(seed), *options], self._folder, watch=watch)
        except _EndlessRoutingError:
            return None
        if self._family is ECP5 and not passes:
            raise BnnbotError("this nextpnr does not log its router's passes as BNNBot expects")
        report = json.loads((self._folder / "report.json").read_bytes())
        fmax = min(clock["achieved"] for clock in report["fmax"].values())
        used = {cell: n["used"] for cell, n in report["utilization"].items() if n["used"]}
        return Routing(int(100 * fmax) / 100, used)
