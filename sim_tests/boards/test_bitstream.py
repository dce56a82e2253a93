"""Real builds, and their netlists simulated gate by gate from power-on."""

import json
import os

from battle_tools import figures
from small import small

from bnnbot.boards.synthesis import fanout
from bnnbot.boards.synthesis.toolchain import Toolchain
from bnnbot.host.networks import save_network


def test_icebreaker_builds_flashes_and_equals_the_model_gate_by_gate(tmp_path, monkeypatch):
    (programmer := tmp_path / "openFPGALoader").write_text('#!/bin/sh\necho "$@" > flashed\n')
    programmer.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    result = figures("build", "--board=icebreaker", "--flash")
    folder = tmp_path / "build" / "icebreaker-recall"
    assert result["fmax_mhz"] >= result["clock_mhz"] == 48
    assert result["resources"]["ICESTORM_SPRAM"] == 4
    assert result["bitstream"] == str(folder / "bnnbot.bin")
    assert b"\x7e\xaa\x99\x7e" in (folder / "bnnbot.bin").read_bytes()[:16]  # The iCE40's preamble.
    assert (folder / "flashed").read_text() == "--board ice40_generic --verify bnnbot.bin\n"

    monkeypatch.setattr(Toolchain, "synthesize", lambda self: None)  # Take the build's netlist.
    monkeypatch.setattr("bnnbot.host.commands.signoff.LARGEST_READ", 1 << 17)
    result = figures("signoff", "--board=icebreaker", "--ticks=30", "--folder", folder)
    assert result["aims"] > 3
    assert "readout" not in result["unread"]


def test_an_ecp5_builds_and_its_edited_netlist_equals_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(fanout, "NEIGHBOURHOOD", 8)
    save_network(tmp_path / "small.json", small("recall", episodes=256, tags=128, aims=16))
    options = "--network", tmp_path / "small.json", "--board=ulx3s-12f", "--folder", tmp_path
    result = figures("build", *options)
    assert result["fmax_mhz"] >= result["clock_mhz"] == 100
    assert "PLL" in (tmp_path / "bnnbot.config").read_text()

    monkeypatch.setattr(Toolchain, "synthesize", lambda self: None)
    result = figures("signoff", *options, "--ticks=100")
    assert result["aims"] > 3
    assert result["unread"] == []
    cells = json.loads((tmp_path / "bnnbot.json").read_text())["modules"]["bnnbot"]["cells"]
    assert sum("_copy" in name for name in cells) > 10
    assert sum(cell["type"] == "DP16KD" for cell in cells.values()) > 2
