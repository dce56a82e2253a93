"""What a build decides, with stand-ins for the tools."""

import gc
import json
import os
from dataclasses import replace

import pytest
from amaranth_boards.arty_a7 import ArtyA7_35Platform
from small import TINY
from stand_in_tools import StandInTools

from bnnbot.boards.board import Board
from bnnbot.boards.catalog import find_board
from bnnbot.boards.fpgas import Fpga
from bnnbot.boards.synthesis.bitstream import Build, build
from bnnbot.boards.synthesis.flashing import flash
from bnnbot.boards.synthesis.limits import read_limits
from bnnbot.golden.errors import BnnbotError
from bnnbot.host.cli import parse
from bnnbot.host.networks import load_network


@pytest.fixture
def tools(monkeypatch):
    return StandInTools(monkeypatch)


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a shell script on the path."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return write


@pytest.mark.parametrize(
    ("reached", "chosen"), [([95, 101, 106], 3), ([105], 1), ([101, 104, 95, 102, 99], 2)]
)
def test_the_default_network_takes_the_first_seed_with_room_to_spare_or_else_the_best(
    reached, chosen, tools, tmp_path
):
    tools.fmax = lambda seed, ripup: reached[seed - 1]
    result = build(load_network("recall", "ulx3s-25f"), "ulx3s-25f", tmp_path)
    assert (result.fmax_mhz, result.seeds_mhz) == (reached[chosen - 1], reached)
    assert tools.packed[-1] == chosen
    settings = json.loads((tmp_path / "packed.json").read_text())["modules"]["top"]["settings"]
    assert float(settings["target_freq"]) == 105e6


def test_a_router_that_cannot_reach_its_target_is_asked_again_for_any_clock(tools, tmp_path):
    tools.log = lambda ripup: [f"iter={n} overused=0 tmgfail={ripup:d}" for n in range(30)]
    build(TINY, "ulx3s-25f", tmp_path)
    assert tools.routed == [(1, True), (1, False)]


@pytest.mark.parametrize(
    ("board", "fmax", "clock"), [("icebreaker", 37.9, 36.0), ("ulx3s-25f", 78.0, 75.0)]
)
def test_a_users_network_gets_the_fastest_clock_that_keeps_the_baud(
    board, fmax, clock, tools, tmp_path, caplog
):
    tools.fmax = lambda seed, ripup: fmax
    for _ in range(2):  # The second is kept from the first, and says so again.
        caplog.clear()
        assert build(TINY, board, tmp_path).clock_mhz == clock
        assert f"built at {clock:g} MHz" in caplog.text
    assert [seed for seed, _ in tools.routed] == [1, 2, 1]
    assert f"8'{int(clock / 3):08b}" in (tmp_path / "bnnbot.il").read_text()


def test_a_standard_network_that_fails_timing_leaves_no_bitstream(tools, tmp_path):
    build(TINY, "icebreaker", tmp_path)
    tools.fmax = lambda seed, ripup: 47.5
    with pytest.raises(BnnbotError, match=r"timing fails: 47\.5 MHz of 48"):
        build(load_network("recall", "icebreaker"), "icebreaker@6000000", tmp_path)
    assert not list(tmp_path.glob("*.bin"))


def test_a_standard_network_that_outgrows_its_limits_leaves_no_bitstream(tools, tmp_path):
    board, network = find_board("icebreaker"), load_network("recall", "icebreaker")
    tools.cells["ICESTORM_LC"] = read_limits(board, network)["ICESTORM_LC"] + 1
    with pytest.raises(BnnbotError, match="ICESTORM_LC, over the limit"):
        build(network, board, tmp_path)
    assert not list(tmp_path.glob("*.bin"))
    assert build(network, replace(board, clock_mhz=36), tmp_path).bitstream.exists()


def test_a_truncated_bitstream_is_built_again(tools, tmp_path):
    build(TINY, "icebreaker", tmp_path).bitstream.write_text("bi")
    assert build(TINY, "icebreaker", tmp_path).bitstream.read_text() == "bits"


def test_what_cannot_be_placed_or_routed_is_refused(tools, tmp_path):
    tools.log = lambda ripup: [f"Info: iter={n} wires=9000 overused=800" for n in range(1, 99)]
    with pytest.raises(BnnbotError, match="too congested"):
        build(TINY, "ulx3s-25f", tmp_path)
    tools.log = lambda ripup: ["Info: a router that has changed its words"]
    with pytest.raises(BnnbotError, match="does not log its router's passes"):
        build(TINY, "ulx3s-25f", tmp_path)
    tools.blocks = 33
    with pytest.raises(BnnbotError, match="needs 33 block RAMs, and ice40-hx8k has 32"):
        build(TINY, "ice40-hx8k", tmp_path)


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_another_makers_fpga_is_built_and_flashed_by_its_platform(tools, program, tmp_path, caplog):
    arty = Board("arty", ArtyA7_35Platform, clock_mhz=100)
    with pytest.raises(BnnbotError, match="xc7a35ti's memory is unknown"):
        build(TINY, arty, tmp_path)
    arty = replace(arty, custom_fpga=Fpga(blocks=50, block_kbit=36, block_width=72))
    with pytest.raises(BnnbotError, match="clock_mhz must be 100"):
        build(TINY, replace(arty, clock_mhz=50), tmp_path)
    gc.collect()  # The half-built design warns as it goes.
    program("vivado", "echo bits > bnnbot.bit")
    program("xc3sprog", f'cp "$3" "{tmp_path}/flashed"')
    result = build(TINY, arty, tmp_path / "arty")
    assert result.fmax_mhz is None
    assert "check timing" in caplog.text
    flash(result, arty)
    assert (tmp_path / "flashed").read_text() == "bits\n"


@pytest.mark.parametrize(
    "said", ["Wait for CDONE FAIL", "Verification failed at 4", "Error: block protection is set"]
)
def test_a_programmer_that_fails_and_exits_with_0_has_failed(said, program, tmp_path):
    result = Build(tmp_path / "bnnbot.bin", 48, 50, {})
    program("openFPGALoader", "echo Wait for CDONE DONE")
    flash(result, "icebreaker")
    program("openFPGALoader", f"echo {said}")
    with pytest.raises(BnnbotError, match=said):
        flash(result, "icebreaker")


def test_flashing_without_a_programmer_is_refused_before_building(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    args = parse(["build", "--flash", "--folder", str(tmp_path / "build")])
    with pytest.raises(BnnbotError, match="apt install openfpgaloader"):
        args.run(args)
    assert not list(tmp_path.iterdir())
