"""A design on one clock, as what each edge does to its registers and memories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from amaranth.hdl import Fragment, _ir, _nir
from amaranth.lib import wiring

from bnnbot.boards.sim.translation.vectors import Bit, Vector, Vectors
from bnnbot.boards.sim.translation.words import WIDTH, Graph, Word
from bnnbot.boards.verilog import ports_of

Cell = Any
"""One of Amaranth's, which has no types."""


class Update(NamedTuple):
    """While `enable` is 1, `target` takes `value`: a register does, or a memory at `address`."""

    module: int
    target: Word
    value: Word
    enable: Word
    address: Word | None = None


class Machine:
    """The design with its reset held low. What it cannot be made of is a `NotImplementedError`."""

    def __init__(self, design: wiring.Component) -> None:
        netlist = _ir.build_netlist(Fragment.get(design, None), ports_of(design))
        self.graph, self.depths = Graph(), [len(module.name) for module in netlist.modules]
        self.inputs: dict[str, Word] = {}
        self.initial: dict[Word, Sequence[int]] = {}
        """A register's one value at power-on, or a memory's at every address that can be read."""
        self._vectors, self._cells = Vectors(self.graph), netlist.cells
        self._bits: dict[int, Bit] = {0: self._vectors.zero, 1: self._vectors.one}
        self._lowering: set[int] = set()
        self._clock = self._add_inputs(netlist.top)
        self._writers: dict[int, list[Cell]] = defaultdict(list)
        for cell in self._cells:
            if isinstance(cell, _nir.Instance | _nir.IOBuffer):
                raise NotImplementedError("an instance of a primitive")
            if isinstance(cell, _nir.SyncWritePort):
                self._writers[cell.memory].append(cell)
        self._columns = {
            number: list(self._add_memory(number, cell))
            for number, cell in enumerate(self._cells)
            if isinstance(cell, _nir.Memory)
        }
        updates = [update for number in range(len(self._cells)) for update in self._updates(number)]
        self.outputs = {name: self._word(nets) for name, nets in netlist.top.ports_o.items()}
        self.updates = _reaching(self.outputs.values(), updates)

    def _add_inputs(self, top: Cell) -> int | None:
        for name, (first, width) in top.ports_i.items():
            if width > WIDTH:
                raise NotImplementedError(f"an input of {width} bits")
            word = self.graph.const(0)
            if name not in ("clk", "rst"):
                word = self.inputs[name] = self.graph.store("register", width)
                self.initial[word] = [0]
            self._bits |= enumerate(self._vectors.bits(word, width), first)
        return int(top.ports_i["clk"][0]) if "clk" in top.ports_i else None

    def _add_memory(self, number: int, cell: Cell) -> Iterator[tuple[range, Word]]:
        """Columns of at most a word, each with one enable at every write port.

        A column that fits in a word is a register, which can run in SIMD lanes as no memory can.
        """
        enables = [port.en for port in self._writers[number]]
        cuts = (n for en in enables for n in range(1, len(en)) if en[n] != en[n - 1])
        rows = [*cell.init, *[0] * ((1 << (cell.depth - 1).bit_length()) - cell.depth)]
        for span in _spans(cell.width, cuts):
            words = [row >> span.start & (1 << len(span)) - 1 for row in rows]
            if len(enables) == 1 and len(span).bit_count() == 1 and len(span) * len(rows) <= WIDTH:
                column = self.graph.store("register", len(span) * len(rows))
                words = [sum(word << n * len(span) for n, word in enumerate(words))]
            else:
                column = self.graph.store("memory", len(span))
            self.initial[column] = words
            yield span, column

    def _updates(self, number: int) -> Iterator[Update]:
        cell = self._cells[number]
        if not isinstance(cell, _nir.FlipFlop | _nir.SyncReadPort | _nir.SyncWritePort):
            return
        if cell.clk != self._clock or cell.clk_edge != "pos" or getattr(cell, "arst", 0):
            raise NotImplementedError("a second clock or an asynchronous reset")
        if isinstance(cell, _nir.SyncWritePort):
            yield from self._writes(cell)
            return
        for span in self._register_spans(cell):
            first = _nir.Net.from_cell(number, span.start)
            if isinstance(cell, _nir.FlipFlop):
                value = self._vector(cell.data[span.start : span.stop])
                init = _field(cell.init, span)
                if first not in self._bits and value == self._constant(init, len(span)):
                    self._bits |= enumerate(value, first)
                    continue
            else:
                held = self._vector(range(first, first + len(span)))
                value = self._vectors.mux(
                    self._bit(cell.en), self._read(cell)[span.start : span.stop], held
                )
            yield self._register_update(cell.module_idx, self._bit(first)[0], value)

    def _register_update(self, module: int, register: Word, value: Vector) -> Update:
        """Find the enable: the multiplexers that lead back to the register itself."""
        word, conditions = self._vectors.gather(value, loose=True), []
        held = word
        while held.op == "mux":
            conditions.append(held.args[0])
            held = held.args[2]
        if held is not register:
            conditions = [self.graph.const(1)]
        elif len(conditions) == 1:
            word = word.args[1]
        word = self.graph.apply("and", word, register.mask)
        return Update(module, register, word, self.graph.fold("or", conditions))

    def _writes(self, port: Cell) -> Iterator[Update]:
        memory, address = self._cells[port.memory], self._word(port.addr)
        for span, column in self._columns[port.memory]:
            enable = self._vectors.operate(
                "&", [self._bit(port.en[span.start])], self._inside(port, memory)
            )
            value = self._word(port.data[span.start : span.stop])
            update = Update(port.module_idx, column, value, self._vectors.gather(enable), address)
            if column.op == "register":
                apply, old = self.graph.apply, self._load(column, address, len(span))
                change = apply("left", apply("xor", old, value), self._place(address, len(span)))
                update = update._replace(value=apply("xor", column, change), address=None)
            yield update

    def _load(self, column: Word, address: Word, width: int) -> Word:
        if column.op == "memory":
            return self.graph.load(column, address)
        shifted = self.graph.apply("right", column, self._place(address, width))
        return self.graph.apply("and", shifted, (1 << width) - 1)

    def _place(self, address: Word, width: int) -> Word:
        """Where a row starts, in a column that is a register."""
        return self.graph.apply("left", address, width.bit_length() - 1)

    def _inside(self, port: Cell, memory: Cell) -> Vector:
        if memory.depth == 1 << len(port.addr):
            return [self._vectors.one]
        depth = self._constant(memory.depth, len(port.addr))
        return self._vectors.operate("u<", self._vector(port.addr), depth)

    def _read(self, port: Cell) -> Vector:
        vectors, address, data = self._vectors, self._vector(port.addr), []
        for span, column in self._columns[port.memory]:
            bits = vectors.bits(self._load(column, vectors.gather(address), len(span)), len(span))
            for writer in (self._cells[n] for n in getattr(port, "transparent_for", ())):
                same = vectors.operate("==", address, self._vector(writer.addr))
                (hit,) = vectors.operate("&", same, [self._bit(writer.en[span.start])])
                bits = vectors.mux(hit, self._vector(writer.data[span.start : span.stop]), bits)
            data += bits
        return data

    def _register_spans(self, cell: Cell) -> list[range]:
        """Fields that are assigned apart are registers apart, so that each has its own enable."""
        if isinstance(cell, _nir.SyncReadPort):
            return _spans(cell.width, ())
        driver = self._cells[cell.data[0].cell] if cell.data[0].is_cell else None
        return _spans(
            len(cell.data), _cuts(driver) if isinstance(driver, _nir.AssignmentList) else ()
        )

    def _word(self, nets: Sequence[int]) -> Word:
        if len(nets) > WIDTH:
            raise NotImplementedError(f"an output of {len(nets)} bits")
        return self._vectors.gather(self._vector(nets))

    def _constant(self, value: int, width: int) -> Vector:
        return self._vectors.bits(self.graph.const(value), width)

    def _vector(self, nets: Iterable[int]) -> Vector:
        return [self._bit(net) for net in nets]

    def _bit(self, net: int) -> Bit:
        if net not in self._bits:
            if net in self._lowering:
                raise NotImplementedError("an operator that reads bits of its own result")
            self._lowering.add(net)
            place = _nir.Net(net)
            low, vector = self._lower(self._cells[place.cell], place.bit)
            self._bits |= enumerate(vector, net - place.bit + low)
        return self._bits[net]

    def _lower(self, cell: Cell, index: int) -> tuple[int, Vector]:
        """Some of a cell's output around bit `index`, and where that starts."""
        vectors = self._vectors
        match cell:
            case _nir.FlipFlop() | _nir.SyncReadPort():
                span = next(span for span in self._register_spans(cell) if index in span)
                register = self.graph.store("register", len(span))
                self.initial[register] = [_field(getattr(cell, "init", 0), span)]
                return span.start, vectors.bits(register, len(span))
            case _nir.AssignmentList():
                span = next(s for s in _spans(len(cell.default), _cuts(cell)) if index in s)
                return span.start, self._assigned(cell, span)
            case _nir.PriorityMatch():
                wanted = [vectors.one] * 2 + [vectors.zero] * index
                return index, self._all([cell.en, cell.inputs[index], *cell.inputs[:index]], wanted)
            case _nir.Matches():
                return 0, vectors.operate("b", [self._matches(cell, p) for p in cell.patterns])
            case _nir.Operator():
                operands = [self._vector(nets) for nets in cell.inputs]
                if cell.operator == "m":
                    return 0, vectors.mux(operands[0][0], *operands[1:])
                return 0, vectors.operate(cell.operator, *operands)
            case _nir.Part():
                value, offset = self._vector(cell.value), self._vector(cell.offset)
                return 0, vectors.part(
                    value, offset, cell.width, cell.stride, signed=cell.value_signed
                )
            case _nir.AsyncReadPort():
                return 0, self._read(cell)
        raise NotImplementedError(f"a cell of the kind {type(cell).__name__}")

    def _assigned(self, cell: Cell, span: range) -> Vector:
        value = self._vector(cell.default[span.start : span.stop])
        for each in cell.assignments:
            if each.start <= span.start < each.start + len(each.value):
                new = self._vector(each.value[span.start - each.start : span.stop - each.start])
                value = self._vectors.mux(self._bit(each.cond), new, value)
        return value

    def _all(self, nets: Sequence[int], levels: Vector) -> Vector:
        """Whether each of some unrelated nets has its level."""
        result = [self._vectors.one]
        for net, level in zip(nets, levels, strict=True):
            result = self._vectors.operate(
                "&", result, self._vectors.operate("==", [self._bit(net)], [level])
            )
        return result

    def _matches(self, cell: Cell, pattern: str) -> Bit:
        cared = [
            (net, int(c)) for net, c in zip(cell.value, pattern[::-1], strict=True) if c != "-"
        ]
        found, wanted = (self._vector(pair[side] for pair in cared) for side in range(2))
        return self._vectors.operate("==", found, wanted)[0]


def _field(value: int, span: range) -> int:
    return value >> span.start & (1 << len(span)) - 1


def _cuts(assignments: Cell) -> Iterator[int]:
    for each in assignments.assignments:
        yield from (each.start, each.start + len(each.value))


def _spans(width: int, cuts: Iterable[int]) -> list[range]:
    """`range(width)`, parted at each of `cuts` and then into words."""
    edges = sorted({0, width, *(cut for cut in cuts if cut < width)})
    return [
        range(low, min(low + WIDTH, end))
        for start, end in pairwise(edges)
        for low in range(start, end, WIDTH)
    ]


def _reaching(outputs: Iterable[Word], updates: list[Update]) -> list[Update]:
    """The updates that can happen and on which an output depends."""
    by_target = defaultdict(list)
    for update in updates:
        if update.enable.mask:
            by_target[update.target].append(update)
    needed, waiting = set(), list(outputs)
    while waiting:
        if (word := waiting.pop()) not in needed:
            needed.add(word)
            waiting += [*word.args, *(root for each in by_target[word] for root in roots(each))]
    return [update for update in updates if update.enable.mask and update.target in needed]


def roots(update: Update) -> list[Word]:
    """The words that an update needs."""
    return [update.enable, update.value, *filter(None, [update.address])]
