"""Stand-ins for the chip and for the FPGA tools, so that a whole build takes milliseconds."""

import json

from amaranth import Module

from bnnbot.boards.synthesis import routing, toolchain, top
from bnnbot.hdl.chip import Chip


class Echo(Chip):
    def elaborate(self, platform):
        m = Module()
        m.d.sync += [self.tx.eq(self.rx), self.link.eq(self.bit_cycles.xor())]
        return m


class StandInTools:
    """`fmax(seed, ripup)` says what a routing reaches, and `log(ripup)` what nextpnr prints."""

    def __init__(self, monkeypatch):
        self.fmax = lambda seed, ripup: 150.0
        self.log = lambda ripup: ["Info:     iter=1 wires=9 overused=0 overuse=0 archfail=0"]
        self.cells = {"ICESTORM_LC": 1000, "ICESTORM_RAM": 2, "TRELLIS_COMB": 900, "DP16KD": 3}
        self.blocks, self.routed, self.packed = 0, [], []
        monkeypatch.setattr(top, "Chip", Echo)
        monkeypatch.setattr(toolchain, "run_tool", self.run)
        monkeypatch.setattr(routing, "run_tool", self.run)
        for step, result in {"_prepare": {}, "Packed": None, "die_of": None, "place": 200}.items():
            monkeypatch.setattr(toolchain, step, lambda *_, result=result: result)

    def run(self, command, folder, watch=None):
        if "yosys" in command[0]:
            cells = {str(n): {"type": "SB_RAM40_4K"} for n in range(self.blocks)}
            (folder / "bnnbot.json").write_text(
                json.dumps({"modules": {"bnnbot": {"cells": cells, "ports": {}}}})
            )
        elif "--pack-only" in command:
            packed = {"modules": {"top": {"cells": {}, "settings": {"seed": ""}}}}
            (folder / command[-1]).write_text(json.dumps(packed))
        elif "nextpnr" in command[0]:
            self.routed.append(
                (int(command[command.index("--seed") + 1]), "--tmg-ripup" in command)
            )
            for line in self.log("--tmg-ripup" in command):
                watch(line)
            ours = [c for c in self.cells if c.startswith("ICE") == ("ice40" in command[0])]
            report = {
                "fmax": {"clk": {"achieved": self.fmax(*self.routed[-1])}},
                "utilization": {cell: {"used": self.cells[cell]} for cell in ours},
            }
            (folder / "report.json").write_text(json.dumps(report))
        else:
            self.packed.append(self.routed[-1][0])
            (folder / ("bnnbot.bin" if "ice" in command[0] else "bnnbot.bit")).write_text("bits")
