"""Network files and `--set`."""

import json
from dataclasses import replace

import pytest
from battle_tools import figures, refusal

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network
from bnnbot.golden.protocol.emulator import Emulator
from bnnbot.golden.rules import NETWORKS
from bnnbot.host.bench.stimulus import random_ticks
from bnnbot.host.chip import connect
from bnnbot.host.networks import load_network, save_network
from bnnbot.host.settings import adjusted

VERSION_1 = """{"version": 1, "network": {
    "rule": "rstdp", "frame_bits": 2, "hidden": [3], "dense": true,
    "rates": {"stdp_lag": 2}, "wiring": [7, 8, 9], "code": [["speed", 1], ["speed", 4.5]]
}}"""
MEANING = Network(
    frame_bits=2,
    hidden=(3,),
    dense=True,
    rates={"stdp_lag": 2},
    wiring=(7, 8, 9),
    notes={"code": (("speed", 1.0), ("speed", 4.5))},
)


@pytest.mark.parametrize(
    "data",
    [
        VERSION_1.encode(),
        VERSION_1.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        VERSION_1.encode("utf-16"),
        VERSION_1.upper().replace("TRUE", "true").encode(),
        VERSION_1.replace("[3]", "[3.0]")
        .replace('{"version', '{"title": "Mine", "version')
        .encode(),
        json.dumps(json.loads(VERSION_1), sort_keys=True).encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_network(data, tmp_path):
    (tmp_path / "network.json").write_bytes(data)
    assert load_network(tmp_path / "network.json") == MEANING


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4.5", "4,5", "code takes values like"),
        ("4.5", "NaN", "not NaN"),
        ("7, 8", "7; 8", "line 3"),
        ("}}", "", "line 4"),
        ('"version": 1', '"version": 9', "version is 9"),
        ('"dense"', '"dence"', "no setting 'dence'"),
        ('"dense": true', '"dense": true, "Dense": false', "dense is given twice"),
        ("stdp_lag", "stdp_window", "no rate 'stdp_window'"),
        ('lag": 2', 'lag": 4', "stdp_lag takes whole numbers from 0 to 3"),
        ("[3]", "[3000000]", "2 to 1024 neurons"),
        ("[3]", "[3, 3]", "1 hidden layer"),
        ("7, ", "", "2 genes for 3 neurons"),
        ('"dense"', '"stdp_lag": 1, "dense"', "stdp_lag is given twice"),
        (', ["speed", 4.5]', "", "1 entries for 2 frame bits"),
        ("rstdp", "backprop", "no rule 'backprop'"),
        ("true", "true" + " " * (8 << 20), "at most 8 MiB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_doubtful_file_is_refused_naming_the_cause(old, new, cause, tmp_path):
    (tmp_path / "network.json").write_text(VERSION_1.replace(old, new))
    with pytest.raises(BnnbotError, match=cause):
        load_network(tmp_path / "network.json")


def test_a_saved_network_is_the_same_on_any_board(tmp_path):
    network = adjusted(load_network("recall", "icebreaker"), {"episodes": 64, "key_bytes": 2})
    save_network(tmp_path / "network.json", network)
    assert load_network(tmp_path / "network.json", "ulx3s-85f") == network


def test_the_order_of_rates_and_registers_makes_no_difference():
    pairs = [("readout_learns", 0), ("rates", {"stdp_lag": 2})]
    start = replace(NETWORKS["rstdp"], rates={"explore_bits": 3})
    for order in (pairs, pairs[::-1]):
        rates = adjusted(start, dict(order)).rates
        assert rates == {"explore_bits": 3, "readout_learns": 0, "stdp_lag": 2}


@pytest.mark.parametrize("changes", [{"hidden": [256]}, {"frame_bits": 20}, {"aims": 32}])
def test_the_default_network_can_be_resized(changes):
    network = adjusted(load_network("recall"), changes)
    assert json.loads(json.dumps(network.shape)).items() >= changes.items()


@pytest.mark.parametrize("kernel", [[], [1], [0, 1, 1, 1], [1, 1, 1, -1], [1, 1, 1, 1, 1]])
def test_a_kernel_that_cannot_be_is_refused(kernel):
    with pytest.raises(BnnbotError, match="slow_kernel is a distance above 0"):
        adjusted(load_network("recall"), {"slow_kernel": kernel})


def test_a_setting_of_another_rule_is_refused():
    with pytest.raises(BnnbotError, match="rstdp has no setting 'episodes'"):
        adjusted(load_network("rstdp"), {"episodes": 64})


def test_set_changes_a_rate_and_names_an_unknown_one():
    learning = figures("replay", "--network=rstdp")["hit_rate"]
    assert figures("replay", "--network=rstdp", "--set=readout_learns=0")["hit_rate"] < learning - 5
    assert "it has frame_bits" in refusal("replay", "--set=speed=11")
    assert "neither a file nor a network" in refusal("replay", "--network=recal")


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_runs_at_full_size_behind_the_protocol(name):
    with connect(name) as chip:
        chip.shadow(verify=True)
        for tick in random_ticks(chip.network, 20):
            chip.tick(tick)
        chip.verify_state()


def test_a_network_that_the_link_cannot_load_is_refused():
    with pytest.raises(BnnbotError, match="spikes would take"):
        connect(replace(NETWORKS["rstdp"], hidden=(1023,), frames=1), "sim").__enter__()
    with pytest.raises(BnnbotError, match="hidden would take"):
        Emulator(Network(hidden=(1024,), frames=32, frame_bits=256, hidden_bits=16))
