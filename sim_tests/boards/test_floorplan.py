"""The floorplan, on a chain of block RAMs whose best layout is plain to see."""

from itertools import pairwise

import numpy as np
import pytest

from bnnbot.boards.fpgas import FPGAS
from bnnbot.boards.synthesis.clusters import cluster
from bnnbot.boards.synthesis.floorplan import die_of, plan_floor


def cell(kind, inputs, outputs):
    return {
        "type": kind,
        "attributes": {},
        "port_directions": {"I": "input", "O": "output"},
        "connections": {"I": list(inputs), "O": list(outputs)},
    }


@pytest.mark.parametrize("device", ["LFE5U-25F", "LFE5U-45F", "LFE5U-85F"])
def test_the_database_has_the_data_sheets_blocks(device):
    assert len(die_of(device).blocks) == FPGAS[device].blocks


def test_blocks_that_are_joined_lie_side_by_side():
    die, cells = die_of("LFE5U-85F"), {}
    for n in range(40):
        nets = range(100 * n, 100 * n + 36)
        cells[f"block{n}"] = cell("DP16KD", (net - 50 for net in nets), nets)
        cells |= {f"lut{net}": cell("LUT4", [net], [net + 50]) for net in nets}
    places = plan_floor(cells, die)
    assert places.keys() == cells.keys()
    tied = [die.blocks[cells[f"block{n}"]["attributes"]["BEL"]] for n in range(40)]
    assert len(set(tied)) == 40
    hops = [abs(x - u) + abs(y - v) for (x, y), (u, v) in pairwise(tied)]
    assert np.mean(hops) < (die.width + die.height) / 3 / 4  # A quarter of what chance gives.


def test_clusters_follow_the_wires_and_keep_to_their_size():
    groups = [range(first, 24, 3) for first in range(3)]
    nets = [{a, b} for group in groups for a in group for b in group if a < b] + [{0, 1}, {1, 2}]
    homes = cluster(nets + nets[:-2], [1] * 24, most=8)
    assert sorted(len({homes[node] for node in group}) for group in groups) == [1, 1, 1]
    assert len(set(homes)) == 3
