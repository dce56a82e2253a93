"""A scheduled machine as a C++ struct."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from amaranth.lib import wiring

from bnnbot.boards.sim.translation.machine import Machine, roots
from bnnbot.boards.sim.translation.schedule import Schedule, Unit, size
from bnnbot.boards.sim.translation.twins import join_twins
from bnnbot.boards.sim.translation.words import ALL, LANES, OPERATIONS, WIDTH, Word, cone

_PRELUDE = f"""#include <cstdint>
#define HELPER __attribute__((always_inline)) static inline
using Wide = uint64_t __attribute__((vector_size({8 * LANES})));
using SignedWide = int64_t __attribute__((vector_size({8 * LANES})));
HELPER uint64_t any(uint64_t a) {{ return a != 0; }}
HELPER Wide any(Wide a) {{ return (a | -a) >> 63; }}
HELPER uint64_t in_any_lane(uint64_t a) {{ return a; }}
HELPER uint64_t in_any_lane(Wide a) {{
    using Bytes = int8_t __attribute__((vector_size({LANES})));
    return uint64_t(__builtin_convertvector(a != 0, Bytes));
}}
HELPER uint64_t signed_right(uint64_t a, uint64_t n) {{ return int64_t(a) >> n; }}
HELPER Wide signed_right(Wide a, uint64_t n) {{ return Wide(SignedWide(a) >> n); }}
template <class A> HELPER Wide signed_right(A a, Wide n) {{
    return Wide(SignedWide(a + Wide{{}}) >> SignedWide(n));
}}"""
_ACCESSES = {"load": "{}[{}]", "lane": "{}[{}]", "lanes": "Wide{{" + "{}, " * LANES + "}}"}

_TESTED_TOGETHER = 8
_STAGGER = 8
"""Spare words after each memory, so that the same row of each is not in the same cache set."""


def translate(design: wiring.Component) -> str:
    """A `struct Chip` with the design's ports as members, and `cycle()` for a clock edge."""
    machine = Machine(design)
    join_twins(machine)
    return "\n".join(_Writer(machine).lines())


class _Writer:
    """Bit `n` of `awake` says that unit `n` runs on this cycle, and of `waking` on the next.

    A late register is changed in `next`, which becomes `now` at the end of the cycle. A write to a
    memory waits until then too, with its unit's bit set in `writing`.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine, self._schedule = machine, Schedule(machine)
        self._units = self._schedule.units
        self._words = -(-len(self._units) // WIDTH) or 1

    def lines(self) -> Iterator[str]:
        yield from [_PRELUDE, "struct Chip {", *self._members()]
        for number, unit in enumerate(self._units):
            yield from [f"void unit{number}() {{", *self._unit(number, unit), "}"]
        writers = [n for n, unit in enumerate(self._units) if any(u.address for u in unit.updates)]
        for number in writers:
            yield from [f"void write{number}() {{", *self._write(number), "}"]

        yield "void cycle() {"
        for name, word in self._machine.inputs.items():
            wake = self._set("waking", self._schedule.wakes[word])
            yield f"if ({name} != {self._name(word)}) {{ {self._name(word)} = {name}; {wake} }}"
        for n in range(self._words):
            yield f"uint64_t awake{n} = waking[{n}]; waking[{n}] = 0;"
        yield from self._dispatch("awake{}", "unit", range(len(self._units)))
        yield from [*self._dispatch("writing[{}]", "write", writers), "now = next;"]
        yield from self._compute(self._machine.outputs.values(), set())
        yield from (f"{port} = {self._text(word)};" for port, word in self._machine.outputs.items())
        yield "}};"

    def _members(self) -> Iterator[str]:
        machine, late = self._machine, self._schedule.late
        yield from (f"uint64_t {name} = 0;" for name in [*machine.inputs, *machine.outputs])
        everything = ", ".join([f"{ALL}ul"] * self._words)
        yield f"uint64_t waking[{self._words}] = {{{everything}}}, writing[{self._words}] = {{}};"
        stores = sorted(machine.initial, key=lambda word: (word.op == "memory", size(word)))
        yield from ["struct {", *(self._declare(w) for w in stores if w in late), "} now, next;"]
        for number, unit in enumerate(self._units):
            for index, update in enumerate(unit.updates):
                if update.address:
                    yield f"uint64_t address{number}_{index}, data{number}_{index};"
        yield from (self._declare(word) for word in stores if word not in late)

    def _declare(self, word: Word) -> str:
        values = self._machine.initial[word]
        rows = f"[{len(values) + _STAGGER + 1}]" if word.op == "memory" else ""
        text = ", ".join(f"{value}u" for value in values) if any(values) else ""
        kind = "Wide" if word.wide else f"uint{8 * size(word)}_t"
        return f"{kind} s{word.number}{rows}{{{text}}};"

    def _unit(self, number: int, unit: Unit) -> Iterator[str]:
        done: set[Word] = set()
        if unit.gate:
            yield from [
                *self._compute([unit.gate], done),
                f"if (!in_any_lane({self._text(unit.gate)})) return;",
            ]
            yield self._set("waking", 1 << number)
        yield from self._compute((root for u in unit.updates for root in roots(u)), done)
        changes, stores = defaultdict(list), []
        for index, update in enumerate(unit.updates):
            value, enable, old = (
                self._text(update.value),
                self._text(update.enable),
                self._name(update.target),
            )
            always = update.enable.op == "const" or (unit.gate and not unit.gate.wide)
            if update.address:  # A write that is not enabled goes to a spare row.
                spare, row = len(self._machine.initial[update.target]), self._text(update.address)
                row = row if always else f"{enable} ? {row} : {spare}"
                yield f"address{number}_{index} = {row}; data{number}_{index} = {value};"
                yield self._set("writing", 1 << number)
                continue
            if not always:
                value = OPERATIONS["mux"].text.format(enable, value, old)
            yield f"auto n{index} = {'Wide{}' if update.target.wide else '0ul'} | ({value});"
            stores.append(f"{self._name(update.target, 'next')} = n{index};")
            if wakes := self._schedule.wakes[update.target] & ~(bool(unit.gate) << number):
                changes[wakes].append(f"(n{index} ^ {old})")
        yield from self._wake(changes)
        yield from stores

    def _wake(self, changes: dict[int, list[str]]) -> Iterator[str]:
        terms = defaultdict(list)
        for group, (units, differences) in enumerate(changes.items()):
            yield f"uint64_t c{group} = -any(in_any_lane({' | '.join(differences)}));"
            for n, part in self._parts(units):
                terms[n].append(f"(c{group} & {part}ul)")
        yield from (f"waking[{n}] |= {' | '.join(each)};" for n, each in terms.items())

    def _write(self, number: int) -> Iterator[str]:
        wakes = 0
        for index, update in enumerate(self._units[number].updates):
            if update.address:
                slot = f"{number}_{index}"
                yield f"{self._name(update.target)}[address{slot}] = data{slot};"
                wakes |= self._schedule.wakes[update.target]
        yield self._set("waking", wakes)
        yield f"writing[{number // WIDTH}] ^= {1 << number % WIDTH}ul;"

    def _dispatch(self, flags: str, function: str, numbers: Iterable[int]) -> Iterator[str]:
        """Call the function of each unit whose flag is set, passing over several at a test."""
        for n, part in self._parts(sum(1 << number for number in numbers)):
            bits, flag = [bit for bit in range(WIDTH) if part >> bit & 1], flags.format(n)
            yield f"if ({flag}) {{"
            for first in range(0, len(bits), _TESTED_TOGETHER):
                some = bits[first : first + _TESTED_TOGETHER]
                yield f"if ({flag} & {sum(1 << bit for bit in some)}ul) {{"
                yield from (f"if ({flag} & {1 << b}ul) {function}{n * WIDTH + b}();" for b in some)
                yield "}"
            yield "}"

    def _compute(self, words: Iterable[Word], done: set[Word]) -> Iterator[str]:
        for word in cone(words):
            if word not in done and word.op not in ("const", "memory"):
                done.add(word)
                args = [self._text(arg) for arg in word.args]
                if word.op == "lane":
                    args[0] = self._name(word.args[0])
                if word.op in OPERATIONS:
                    text = OPERATIONS[word.op].text.format(*args)
                else:
                    text = _ACCESSES[word.op].format(*args) if args else self._name(word)
                yield f"{'Wide' if word.wide else 'uint64_t'} w{word.number} = {text};"

    def _text(self, word: Word) -> str:
        if word.op == "const":
            return f"{word.mask}ul"
        return self._name(word) if word.op == "memory" else f"w{word.number}"

    def _name(self, word: Word, when: str = "now") -> str:
        return f"{when}.s{word.number}" if word in self._schedule.late else f"s{word.number}"

    def _set(self, flags: str, units: int) -> str:
        return " ".join(f"{flags}[{n}] |= {part}ul;" for n, part in self._parts(units))

    def _parts(self, units: int) -> list[tuple[int, int]]:
        return [(n, part) for n in range(self._words) if (part := units >> n * WIDTH & ALL)]
