"""Copies the drivers of far-reaching nets, which neither Yosys nor nextpnr does.

A wide memory spans the die, and a flip-flop takes 8 ns to reach loads all along it. With a copy in
each neighbourhood, the long wire has a cycle to itself. The netlist computes what it did before.
"""

import copy
from collections import defaultdict
from itertools import count
from typing import Any

from bnnbot.boards.synthesis.netlist import loads_of, pins

MOST_LOAD, MOST_SPREAD = 40, 50
"""A net keeps its one driver if it has no more load than this, over no more tiles than this."""

NEIGHBOURHOOD = 16
"""Tiles along each side of a neighbourhood."""

_LOADS = {"DP16KD": 6}
"""A block RAM takes the room of many LUTs, and so counts as several loads."""

_OUTPUTS = {"LUT4": "Z", "TRELLIS_FF": "Q"}


def spread_loads(module: dict[str, Any], places: dict[str, tuple[int, int]]) -> dict[str, str]:
    """Rewrite an ECP5 netlist whose cells will be near `places`. Return each copy's original.

    The copies are added to `places`.
    """
    cells, originals, loads = module["cells"], {}, loads_of(module["cells"])
    homes = {name: (x // NEIGHBOURHOOD, y // NEIGHBOURHOOD) for name, (x, y) in places.items()}
    nets = (net for wire in module["netnames"].values() for net in wire["bits"])
    new_nets = count(max(net for net in nets if isinstance(net, int)) + 1)

    # LUTs go first, so that their copies count among the flip-flops' loads.
    drivers = [
        (n, port) for kind, port in _OUTPUTS.items() for n in cells if cells[n]["type"] == kind
    ]
    for name, port in drivers:
        heard = loads[cells[name]["connections"][port][0]]
        load = sum(_LOADS.get(cells[pin[0]]["type"], 1) for pin in heard)
        axes = zip(*(places[pin[0]] for pin in heard), strict=True)
        spread = sum(max(axis) - min(axis) for axis in axes)
        if load <= MOST_LOAD and spread <= MOST_SPREAD:
            continue
        groups = defaultdict(list)
        for pin in heard:
            groups[homes[pin[0]]].append(pin)
        for home, net in zip(sorted(groups.keys() - {homes[name]}), new_nets, strict=False):
            twin = f"{name}_copy{net}"
            cells[twin], homes[twin] = copy.deepcopy(cells[name]), home
            cells[twin]["connections"][port], originals[twin] = [net], name
            places[twin] = places[groups[home][0][0]]
            for pin, source in pins(twin, cells[twin], "input"):
                loads[source].append(pin)
            for hearer, hearer_port, bit in groups[home]:
                cells[hearer]["connections"][hearer_port][bit] = net
    return originals
