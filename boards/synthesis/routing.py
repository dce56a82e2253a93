"""A run of nextpnr's router, which is stopped if it would never finish."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bnnbot.boards.tools import run_tool
from bnnbot.golden.errors import BnnbotError

MOST_PASSES = 200
"""The ECP5's router is stopped after this many passes: it would try for hours."""

CONGESTED_PASS, CONGESTED_WIRES = 20, 500
"""It is stopped at this pass if it still overuses this many wires."""

MOST_LATE_PASSES = 20
"""Or once this many passes have left paths that miss its target."""


class Routing(NamedTuple):
    """What nextpnr reports of a placed and routed design."""

    fmax_mhz: float
    resources: Mapping[str, int]


class _EndlessRoutingError(Exception):
    pass


def route(nextpnr: Sequence[str], folder: Path) -> Routing | None:
    """Run this command in `folder`. None means that it was stopped."""
    passes: list[int] = []
    late: list[bool] = []

    def watch(line: str) -> None:
        # Only its log shows how the ECP5's router is getting on: "iter=3 ... overused=812 ...".
        figures = dict(word.split("=", 1) for word in line.split() if "=" in word)
        if {"iter", "overused"} <= figures.keys():
            passes.append(int(figures["overused"]))
            late.append(figures.get("tmgfail", "0") != "0")
            congested = len(passes) == CONGESTED_PASS and passes[-1] > CONGESTED_WIRES
            if congested or len(passes) == MOST_PASSES or sum(late) == MOST_LATE_PASSES:
                raise _EndlessRoutingError

    try:
        run_tool([*nextpnr, "--report", "report.json"], folder, watch=watch)
    except _EndlessRoutingError:
        return None
    if "router2" in nextpnr and not passes:
        raise BnnbotError("this nextpnr does not log its router's passes as BNNBot expects")
    report = json.loads((folder / "report.json").read_bytes())
    fmax = min(clock["achieved"] for clock in report["fmax"].values())
    used = {cell: n["used"] for cell, n in report["utilization"].items() if n["used"]}
    return Routing(int(100 * fmax) / 100, used)
