"""The check of the fan-out edit passes that edit, and no damaged one."""

from copy import deepcopy

import pytest

from bnnbot.boards.synthesis import fanout
from bnnbot.boards.synthesis.same_logic import require_same_logic
from bnnbot.golden.errors import BnnbotError


def flip_flop(source, output):
    return {
        "type": "TRELLIS_FF",
        "parameters": {"REGSET": "RESET"},
        "port_directions": {"DI": "input", "Q": "output"},
        "connections": {"DI": [source], "Q": [output]},
    }


DAMAGE = {
    "another input": lambda cells, copy: cells[copy]["connections"].update(DI=[7]),
    "another start": lambda cells, copy: cells[copy]["parameters"].update(REGSET="SET"),
    "a taken net": lambda cells, copy: cells[copy]["connections"].update(Q=[9]),
    "a moved load": lambda cells, copy: cells["load9"]["connections"].update(DI=[2]),
    "a lost cell": lambda cells, copy: cells.pop("load9"),
    "a stray cell": lambda cells, copy: cells.update(stray=flip_flop(2, 9)),
    "a second driver": lambda cells, copy: cells["far"]["connections"].update(
        Q=cells[copy]["connections"]["Q"]
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_only_true_copies_pass(damage):
    before = {"far": flip_flop(2, 3)} | {f"load{n}": flip_flop(3, n) for n in range(4, 64)}
    module = {"cells": deepcopy(before), "netnames": {"all": {"bits": list(range(64))}}}
    originals = fanout.spread_loads(module, {name: (n, 0) for n, name in enumerate(before)})
    require_same_logic(before, module["cells"], originals)
    DAMAGE[damage](module["cells"], min(originals))
    with pytest.raises(BnnbotError):
        require_same_logic(before, module["cells"], originals)
