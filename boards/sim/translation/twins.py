"""Modules that are alike, such as the banks of a memory, run as one in the CPU's SIMD lanes.

Any registers may be joined so, with no change in what they compute. Likeness only makes it pay.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bnnbot.boards.sim.translation.machine import Machine, Update
from bnnbot.boards.sim.translation.words import LANES, OPERATIONS, Word

FEWEST_TWINS = 4


def join_twins(machine: Machine) -> None:
    """Replace the like registers of like modules with one register that has a lane for each."""
    graph, rows = machine.graph, list(_rows(machine))
    joined: dict[tuple[Word, ...], Word] = {}

    def join(words: Sequence[Word]) -> Word:
        first = words[0]
        if (key := tuple(words)) not in joined:
            alike = all(word.op == first.op for word in words) and first.op in OPERATIONS
            if len(set(words)) == 1:
                joined[key] = first
            elif alike and OPERATIONS[first.op].in_lanes:
                args = zip(*(word.args for word in words), strict=True)
                joined[key] = graph.in_lanes(first.op, [join(each) for each in args], words)
            else:
                joined[key] = graph.in_lanes("lanes", words, words)
        return joined[key]

    for row in rows:
        targets = tuple(update.target for update in row)
        register = joined[targets] = graph.in_lanes("register", (), targets)
        machine.initial[register] = [machine.initial[target][0] for target in targets]
    updates = []
    for row in rows:
        _, targets, values, enables, _ = zip(*row, strict=True)
        updates.append(Update(row[0].module, join(targets), join(values), join(enables)))
    for row, update in zip(rows, updates, strict=True):
        for lane, target in enumerate(dict.fromkeys(each.target for each in row)):
            target.op, target.args = "lane", (update.target, graph.const(lane))
            del machine.initial[target]
    machine.updates = [u for u in machine.updates if u.target.op != "lane"] + updates


def _rows(machine: Machine) -> Iterator[tuple[Update, ...]]:
    """The same register's updates in `LANES` modules. Too few modules repeat their last.

    Twins lie equally deep, since a stray one would put all the others in the wrong lanes.
    """
    modules, kinds = defaultdict(list), defaultdict(list)
    for update in machine.updates:
        if not update.address:
            modules[update.module].append(update)
    for module, own in modules.items():
        kinds[machine.depths[module], *(update.target.mask for update in own)].append(own)
    for alike in kinds.values():
        for first in range(0, len(alike) - FEWEST_TWINS + 1, LANES):
            yield from zip(*(alike[first:] + alike[-1:] * LANES)[:LANES], strict=True)
