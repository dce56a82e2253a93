"""The full-size gateware, through the commands that users run."""

import lzma
from dataclasses import replace
from itertools import islice

import pytest
from battle_tools import TRACES, figures, refusal
from small import TINY, TINY_OPTIONS

from bnnbot.boards.catalog import find_board
from bnnbot.boards.sim.virtual import VirtualBoard, compiled_board
from bnnbot.host.bench.battle import SampleBattle
from bnnbot.host.bench.cycles import tick_cycles
from bnnbot.host.bench.stimulus import random_ticks
from bnnbot.host.bench.sweeps import sweep_cycles
from bnnbot.host.chip import connect
from bnnbot.host.networks import load_network

GUN_OPTIONS = [option for option in TINY_OPTIONS if "frame_bits" not in option]
"""The tiny network, with the frames of a gun."""


def opening(folder, ticks):
    """The first ticks of a recorded battle, as a trace."""
    with lzma.open(TRACES / "Cigaret.csv.xz", "rt") as battle:
        (folder / "opening.csv").write_text("".join(islice(battle, ticks + 1)))
    return folder / "opening.csv"


@pytest.mark.parametrize(
    ("device", "board", "network", "ticks"),
    [
        ("sim", "ulx3s-85f", "rstdp", 17_000),
        ("sim", "ulx3s-85f", "recall", 4000),
        ("sim", "icebreaker", "recall", 2000),
        ("sim-exact", "icebreaker", "recall", 300),
    ],
)
def test_sim_writes_the_models_aims_and_ends_in_its_state(device, board, network, ticks, tmp_path):
    replay = ["replay", opening(tmp_path, ticks), "--board", board, "--network", network, "--aims"]
    figures(*replay, tmp_path / "model.csv")
    assert figures(*replay, tmp_path / "sim.csv", "--device", device, "--verify")["ticks"] == ticks
    assert (tmp_path / "sim.csv").read_bytes() == (tmp_path / "model.csv").read_bytes()


def test_the_gateware_fights_walls_in_robocode():
    result = figures("battle", "sample.Walls", "--device=sim", "--rounds=6")
    assert result["skipped_turns"] == 0
    assert result["hits"] >= 0.35 * result["shots"] > 20


def test_cycle_counts_meet_the_speed_targets():
    board = find_board("ulx3s-85f")
    rstdp, recall = (load_network(name, board.name) for name in ("rstdp", "recall"))
    counts = tick_cycles(rstdp, board, ticks=9)
    assert 128 // 4 < counts.aim <= 1.4 * board.clock_mhz
    assert counts.bytes_a_tick <= 32
    counts = tick_cycles(recall, board)
    assert recall.episodes >= 24_576
    assert 512 < counts.aim <= 8 * board.clock_mhz
    assert counts.aim < counts.worst_tick <= 30 * board.clock_mhz
    sweeps = sweep_cycles(rstdp, board.fabric)
    assert sum(s.synapses for s in sweeps) >= 100 * sum(s.cycles for s in sweeps)
    assert sum(s.cycles for s in sweep_cycles(recall, board.fabric)) == 595


def test_the_icebreaker_aims_inside_80_microseconds_and_learns_inside_a_millisecond():
    board = find_board("icebreaker")
    assert tick_cycles(load_network("rstdp", board.name), board, 9).aim <= 80 * 48
    assert 11_392 < tick_cycles(load_network("recall", board.name), board, 9).worst_tick <= 48_000


def test_bench_reports_the_chip_and_a_port(serving, tmp_path):
    options = [option for option in GUN_OPTIONS if "tags" not in option]  # Waves fly for long.
    with serving(*options) as port:
        result = figures("bench", *options, "--device", port)
    assert result["aim_latency_us"] == round(result["aim_latency_cycles"] / 48, 2)
    assert result["aim_latency_us"] < result["typical_tick_us"] < result["worst_tick_us"]
    assert result["request_on_wire_us"] == pytest.approx(
        (result["bytes_per_tick"] - 7) / 0.3, abs=4
    )
    assert result["battle_ticks_per_second"] * result["battle_tick_us"] == pytest.approx(
        1e6, rel=0.01
    )
    assert 0 < result["battle_updates_per_second"] < result["peak_updates_per_second"] / 4
    assert result["model_on_this_cpu_tick_us"] > 0
    assert "fmax_mhz" not in result
    assert 0 < result["round_trip_ms"]["p50"] <= result["round_trip_ms"]["p99"]
    assert all(0 < share < 100 for share in result["percent_of_bandwidth_limit"].values())


def test_a_battles_updates_are_the_counters_that_change():
    network = replace(TINY, frame_bits=69, tags=128)
    frozen = replace(network, rates={"hidden_learns": 0, "readout_learns": 0})
    assert SampleBattle(frozen).updates_a_tick(["hidden", "readout"]) == 0
    assert 0 < SampleBattle(network).updates_a_tick(["readout"]) < 8 * 4


def test_waveforms_cover_the_ticks_asked_for(tmp_path):
    vcd, options = tmp_path / "ticks.vcd", [*GUN_OPTIONS, "--device=sim"]
    figures("replay", opening(tmp_path, 40), *options, "--vcd", vcd, "--vcd-ticks=20:23")
    lines = vcd.read_text().splitlines()
    assert "$timescale 1ps $end" in [" ".join(line.split()) for line in lines[:9]]
    times = [int(line[1:]) for line in lines if line.startswith("#")]
    assert times[2] - times[0] == pytest.approx(1e6 / 48, abs=1)
    link = next(line.split()[3] for line in lines if line.endswith(" cue__ready $end"))
    assert lines.count(f"1{link}") == 3
    assert "--device sim" in refusal("replay", "--vcd", vcd)


def test_a_network_too_large_for_the_board_is_refused_before_synthesis(tmp_path):
    build = "build", "--network=rstdp", "--board=icebreaker", "--folder", tmp_path / "build"
    assert "kbit of memory, and icebreaker has 1144" in refusal(*build, "--set=hidden_bits=16")
    line = refusal(*build, "--set=hidden_bits=3", "--set=hidden=[296]", cwd=tmp_path)
    assert "kbit of single-port RAM, of 1024" in line
    assert not list(tmp_path.iterdir())


def test_sim_takes_the_very_cycles_of_the_untouched_verilog():
    network, timings = replace(TINY, frame_bits=69), []
    for debug in (False, True):
        board = VirtualBoard(compiled_board(network, find_board("icebreaker"), debug=debug))
        with connect(network, board) as chip:
            ticks = random_ticks(network, 300)
            timings.append([(chip.tick(tick), bytes(board.timing)) for tick in ticks])
    assert timings[0] == timings[1]
