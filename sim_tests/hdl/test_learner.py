"""Every rule's gateware against its golden model: every aim, then all state."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from bench import random_state
from small import small

from bnnbot.boards.catalog import find_board
from bnnbot.golden.rules import NETWORKS, make_model, model_class
from bnnbot.hdl.fabric import Fabric
from bnnbot.host.bench.stimulus import random_ticks
from bnnbot.host.chip import connect
from bnnbot.host.twins.check import check_twins

EAGER = {"hidden_chance": 50000, "stdp_lag": 2, "readout_slowness": 0}

TASK = dict(ordered=False, learned_wiring=True, hidden_bits=5, keeps_scores=True, dense=True)

ABREAST = Fabric(graded_lanes=64, abreast=4, abreast_bits=160)


def pages(banks, chains=4):
    return Fabric(banks=banks, chains=chains, least_rows=16)


def start_state(network, clock=50, scrambled=False, **_):
    model = model_class(network)
    state = model.power_on(network, seed=3) | {"clock": np.array(clock)}
    if scrambled:
        regions = model.regions(network)
        state |= random_state([regions["hidden"], regions["readout"]], extremes=0.5)
        state["stage"] = np.array(4)
        if "episodes" in regions:  # A full ring, which takes longer to count than the layers take.
            state |= random_state([regions["episodes"], regions["attention"]]) | {
                "full": np.array(1)
            }
    return state


@pytest.mark.parametrize(
    ("network", "scrambled"),
    [
        *((small(rule, tags=8), False) for rule in NETWORKS),
        (small(**TASK, rates=EAGER, aims=3, tags=8), True),
    ],
    ids=str,
)
def test_learner_equals_model(network, scrambled):
    check_twins(network, state=start_state(network, scrambled=scrambled))


@pytest.mark.parametrize(
    "case",
    [
        dict(
            network=small(rates=EAGER), fabric=Fabric(16, 16), clock=(1 << 19) - 28, scrambled=True
        ),
        dict(
            network=small(rates=EAGER, dense=True, hidden_bits=4, hidden=(11,), aims=5), clock=1000
        ),
        dict(network=small("recall", rates={"fast_span": 11}, keeps_scores=True), fabric=pages(8)),
        dict(network=small("recall", episodes=8, key_bytes=1, aims=5), fabric=pages(2)),
        dict(network=small("recall", attention=False, fixed_hidden=True), fabric=pages(4, 1)),
        dict(
            network=small("recall", episodes=592, tags=8, aims=64, rates={"fast_span": 100}),
            fabric=pages(48),
            scrambled=True,
        ),
        dict(network=small("recall", episodes=200, tags=8), fabric=pages(7), scrambled=True),
        dict(network=small("recall", episodes=200, tags=8), scrambled=True),
        dict(network=small(binary_readout=True, readout_bits=8), scrambled=True),
        dict(
            network=small(strict_reward=True, aims=32, tags=8, rates={"hidden_learns": 0}),
            fabric=Fabric(48, 3),
        ),
        dict(
            network=small(**TASK, rates=EAGER, aims=10, hidden=(13,)), clock=65500, scrambled=True
        ),
        dict(network=small(**TASK, rates=EAGER, aims=2, strict_reward=True), fabric=Fabric(80, 2)),
        dict(network=small(rates=EAGER, aims=16, frames=4), fabric=ABREAST, scrambled=True),
        dict(network=small(rates={"hidden_chance": 2000}, aims=64, frames=5), fabric=ABREAST),
        dict(network=small(**TASK, rates=EAGER, frames=1, frame_bits=280, aims=3), fabric=ABREAST),
        dict(network=small(rates=EAGER, hidden=(6,), frames=1), fabric=Fabric(abreast=2)),
        dict(network=small("chl", ordered=False, keeps_scores=True, aims=3, tags=8)),
        dict(network=small("noise", ordered=False, strict_reward=True, aims=3, tags=8)),
        dict(network=small("weight-perturbation", aims=16, keeps_scores=True, tags=8)),
        dict(network=small(rates={"readout_learns": 0}, frames=1, frame_bits=8, tags=8)),
        dict(network=small(aims=33, rates=EAGER), fabric=Fabric(64, 32), scrambled=True),
        dict(network=small("pcn", frame_bits=260, hidden=(4, 4), tags=8)),
        dict(network=small(frame_bits=2050, frames=1, hidden=(4,), tags=8, aims=64, **TASK)),
        *(dict(network=small(rule, keeps_scores=True)) for rule in NETWORKS),
    ],
    ids=lambda case: str(case["network"]),
)
def test_a_virtual_board_equals_its_model_frozen_or_not(case):
    network = case["network"]
    board = find_board("ulx3s-85f")
    board = replace(board, custom_fpga=replace(board.fpga, fabric=case.get("fabric", Fabric())))
    with connect(network, "sim", board, state=start_state(**case)) as chip:
        chip.shadow(verify=True)
        for frozen in (0, 1, 0):
            chip.write_state({"frozen": frozen})
            for tick in random_ticks(network, 100, seed=chip.ticks):
                chip.tick(tick)
            chip.verify_state()


@pytest.mark.parametrize("device", ["model", "sim"])
def test_the_side_memory_answers_between_ticks_and_leaves_the_learner_alone(device):
    network, random = small(frame_bits=69, side_neurons=64, tags=8), Random(0)
    alone, keys = make_model(network), [random.getrandbits(64) for _ in range(3)]
    with connect(network, device, "ulx3s-12f") as chip:
        chip.shadow(verify=True)
        for number, tick in enumerate(random_ticks(network, 90)):
            assert chip.tick(tick) == alone.tick(tick)
            chip.teach(keys[number % 3], 20 * (number % 3) + 3)
        chip.write_state({"frozen": 1})
        for _ in range(64):
            chip.teach(keys[0], 63)
        assert [chip.consult(key ^ 5).argmax() for key in keys] == [3, 23, 43]
        assert chip.ticks == 90
        chip.verify_state()
