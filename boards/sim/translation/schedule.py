"""A machine cut into units that sleep, in an order in which most registers can change in place.

On most cycles most of a chip stands still. A unit whose sources have not changed since it last ran
would compute what it already holds, so skipping it changes no register on any cycle.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bnnbot.boards.sim.translation.machine import Machine, Update, roots
from bnnbot.boards.sim.translation.words import LANES, OPERATIONS, Word, cone, sources

PIECE = 20
"""Smaller units would sleep more, but cost as much to wake as to run."""


class Unit(NamedTuple):
    """Updates that run together. One with a `gate` runs while that is 1, whatever else changes."""

    gate: Word | None
    updates: list[Update]

    @property
    def reads(self) -> list[Word]:
        """The registers and memories that it needs."""
        return sources(root for update in self.updates for root in roots(update))


class Schedule:
    """The `units` of a cycle. Memories are written at its end, and so are the `late` registers."""

    def __init__(self, machine: Machine) -> None:
        units = _units(machine)
        reads = [unit.reads for unit in units]
        order = _readers_first(units, reads)
        self.units = [units[number] for number in order]
        self.late: set[Word] = set()
        self.wakes: dict[Word, int] = defaultdict(int)
        """For each register or memory, a bit for each unit that a change in it wakes."""
        changed: set[Word] = set()
        for place, number in enumerate(order):
            gate, updates = units[number]
            for source in sources([gate]) if gate else reads[number]:
                self.wakes[source] |= 1 << place
            self.late |= changed.intersection(reads[number])
            changed.update(update.target for update in updates if not update.address)


def _units(machine: Machine) -> list[Unit]:
    """One for each enable in a module. What has none is parted by the modules that it hears.

    Wide registers are parted no further, since finding which of them changed is dear.
    """
    homes = {update.target: update.module for update in machine.updates}
    resting = _resting_values(machine)
    groups: dict[tuple[Word | None, object], list[Update]] = defaultdict(list)
    for update in machine.updates:
        if not _value(update.enable, resting):
            groups[update.enable, update.module].append(update)
        else:
            heard = frozenset(homes.get(source) for source in sources(roots(update)))
            groups[None, (update.module, heard - {update.module})].append(update)
    return [
        Unit(gate, some)
        for (gate, _), updates in groups.items()
        for some in ([updates] if gate or updates[0].target.wide else _pieces(updates))
    ]


def _pieces(updates: list[Update]) -> Iterator[list[Update]]:
    """Runs of updates with about `PIECE` words of logic, or more where they share it."""
    piece: list[Update] = []
    logic: set[Word] = set()
    for update in updates:
        own = {word for word in cone(roots(update)) if word.op != "const"}
        if len(logic) > PIECE and 2 * len(own & logic) <= len(own):
            yield piece
            piece, logic = [], set()
        piece.append(update)
        logic |= own
    yield piece


def _resting_values(machine: Machine) -> dict[Word, int]:
    """A guess at the registers of an idle design. An enable that is 1 then would be a poor gate."""
    values = {word: contents[0] for word, contents in machine.initial.items()}
    flags = [u for u in machine.updates if u.target.mask == 1 and u.enable.op == "const"]
    constant: set[Word] = set()
    for update in flags:
        if not update.address and constant.issuperset(sources([update.value])):
            values[update.target] = _value(update.value, values)
            constant.add(update.target)
    return values


def _value(root: Word, stored: dict[Word, int]) -> int:
    values: dict[Word, int] = {}
    for word in cone([root]):
        args = [values[arg] for arg in word.args]
        if word.op in OPERATIONS:
            values[word] = OPERATIONS[word.op].value(*args) & word.mask
        else:
            values[word] = args[0] if args else stored.get(word, word.mask)
    return values[root]


def _readers_first(units: list[Unit], reads: list[list[Word]]) -> list[int]:
    """Take the unit that makes the fewest bits late, again and again: a pipeline, from its end."""
    owners = {u.target: n for n, unit in enumerate(units) for u in unit.updates if not u.address}
    readers: dict[Word, set[int]] = defaultdict(set)
    for number, words in enumerate(reads):
        for word in words:
            if owners.get(word, number) != number:
                readers[word].add(number)
    costs = dict.fromkeys(range(len(units)), 0)
    for word in readers:
        costs[owners[word]] += size(word)
    order = []
    while costs:
        order.append(number := min(costs, key=costs.__getitem__))
        del costs[number]
        for word in reads[number]:
            if readers[word] == {number} and owners[word] in costs:
                costs[owners[word]] -= size(word)
            readers[word].discard(number)
    return order


def size(word: Word) -> int:
    """Bytes in the smallest type that holds a register or a word of memory."""
    if word.wide:
        return 8 * LANES
    return 1 << ((word.mask.bit_length() - 1) // 8).bit_length()
