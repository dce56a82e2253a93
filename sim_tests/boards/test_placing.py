"""The floorplan and the placer, on netlists whose best layout is plain to see."""

import re
from itertools import pairwise

import numpy as np
import pytest

from bnnbot.boards.fpgas import FPGAS
from bnnbot.boards.placing.clusters import cluster
from bnnbot.boards.placing.crowding import crowding
from bnnbot.boards.placing.die import die_of
from bnnbot.boards.placing.floorplan import plan_floor
from bnnbot.boards.placing.moves import ROW_TILES, site_at
from bnnbot.boards.placing.packed import Packed
from bnnbot.boards.placing.placer import place
from bnnbot.boards.placing.timing import Timing
from bnnbot.golden.errors import BnnbotError


def cell(kind, inputs, outputs, **attributes):
    return {
        "type": kind,
        "parameters": {},
        "attributes": attributes,
        "port_directions": dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output"),
        "connections": {port: [net] for port, net in (inputs | outputs).items()},
    }


def tile(placed):
    return tuple(map(int, re.match(r"X(\d+)/Y(\d+)", placed["attributes"]["BEL"]).groups()))


@pytest.mark.parametrize(
    ("device", "luts", "multipliers"),
    [("LFE5U-25F", 24, 28), ("LFE5U-45F", 44, 72), ("LFE5U-85F", 84, 156)],
)
def test_the_database_has_what_the_data_sheet_has(device, luts, multipliers):
    die = die_of(device)
    assert len(die.blocks["DP16KD"]) == FPGAS[device].blocks
    assert (round(8 * len(die.logic), -3) / 1000, len(die.blocks["MULT18X18D"])) == (
        luts,
        multipliers,
    )


def test_blocks_that_are_joined_lie_side_by_side():
    die, cells = die_of("LFE5U-85F"), {}
    for n in range(40):
        nets = {bit: 100 * n + 60 + bit for bit in range(36)}
        inputs = {f"DIA{bit}": net - 50 for bit, net in nets.items()}
        cells[f"block{n}"] = cell("DP16KD", inputs, {f"DOA{b}": net for b, net in nets.items()})
        cells |= {f"lut{k}": cell("TRELLIS_COMB", {"A": k}, {"F": k + 50}) for k in nets.values()}
    plan = plan_floor(Packed(cells), die, 100)
    places = [plan[f"block{n}"] for n in range(40)]
    assert len(set(places) & die.blocks["DP16KD"].keys()) == 40
    hops = [abs(x - u) + abs(y - v) for (x, y), (u, v) in pairwise(places)]
    assert np.mean(hops) < (die.width + die.height) / 3 / 4  # A quarter of what chance gives.


def test_clusters_follow_the_wires_and_keep_to_their_size():
    groups = [range(first, 24, 3) for first in range(3)]
    nets = [{a, b} for group in groups for a in group for b in group if a < b] + [{0, 1}, {1, 2}]
    homes = cluster(nets + nets[:-2], [1] * 24, most=8)
    assert sorted(len({homes[node] for node in group}) for group in groups) == [1, 1, 1]
    assert len(set(homes)) == 3


def test_a_pipeline_across_the_die_is_cut_into_even_hops():
    cells = {
        "from": cell("DP16KD", {}, {"DOA0": 10}, BEL="X4/Y22/EBR0"),
        **{f"stage{n}": cell("TRELLIS_FF", {"M": n}, {"Q": n + 1}) for n in range(10, 14)},
        "to": cell("DP16KD", {"DIA0": 14}, {}, BEL="X120/Y82/EBR3"),
    }
    assert place(Packed(cells), die_of("LFE5U-85F"), {}, 100, seed=1) > 105
    assert sum(tile(cells["stage10"])) < 26 + 30  # A bare block takes most of a cycle itself.


def test_carry_chains_stay_whole_and_no_slice_has_two_enables():
    cells = {}
    for chain in range(100, 900, 100):
        for n in range(chain, chain + 12):
            inputs = {"A": 1000 + (n + 100) % 800} | ({"FCI": n - 1} if n > chain else {})
            cells[f"lut{n}"] = cell("TRELLIS_COMB", inputs, {"FCO": n, "F": 2000 + n})
            cells[f"sum{n}"] = cell("TRELLIS_FF", {"DI": 2000 + n, "CE": 2}, {"Q": 3000 + n})
            inputs = {"M": 3000 + n, "CE": 2 + n % 3}
            cells[f"copy{n}"] = cell("TRELLIS_FF", inputs, {"Q": 1000 + n % 800})
    place(Packed(cells), die_of("LFE5U-25F"), {}, 100, seed=1)
    bels = {name: each["attributes"]["BEL"] for name, each in cells.items()}
    assert len(set(bels.values())) == len(bels)
    for chain in range(100, 900, 100):
        x, y = tile(cells[f"lut{chain}"])
        for n in range(12):
            slice_ = f"X{x + n // 8}/Y{y}/SLICE{'ABCD'[n % 8 // 2]}"
            assert bels[f"lut{chain + n}"] == f"{slice_}.K{n % 2}"
            assert bels[f"sum{chain + n}"] == f"{slice_}.FF{n % 2}"
    enables = {(bels[n][:-4], *c["connections"]["CE"]) for n, c in cells.items() if "lut" not in n}
    assert len(enables) == len({slice_ for slice_, _ in enables})

    die = die_of("LFE5U-25F")
    with pytest.raises(BnnbotError, match="does not fit"):
        place(Packed(cells), die._replace(logic=die.logic[:8]), {}, 100, seed=1)


def test_a_wires_path_is_the_longest_through_it():
    design = Packed(
        {
            "near": cell("TRELLIS_FF", {}, {"Q": 2}),
            "far": cell("TRELLIS_FF", {}, {"Q": 3}),
            "lut": cell("TRELLIS_COMB", {"A": 2, "B": 3}, {"F": 4}),
            "end": cell("TRELLIS_FF", {"DI": 4}, {}),
        }
    )
    near, far, both = Timing(design).paths_ns(site_at(np.array([0, 5, 45, 5, 5]), 9))
    assert near == pytest.approx(0.52 + 0.45 + 0.24)
    assert far == both == pytest.approx(near + 45 * 0.08)


def test_a_net_crowds_its_bounding_box_by_its_length():
    site = site_at(np.array([0, 20, 49]), np.array([0, 30, 39]))
    crowds = crowding(site, np.array([[7], [1], [2]]), 64 * ROW_TILES).reshape(64, ROW_TILES)
    assert crowds.sum() == pytest.approx(30 + 10 - 1)
    assert crowds[35, 35] == pytest.approx(39 / 300)
    assert crowds[20, 35] == pytest.approx(0)
