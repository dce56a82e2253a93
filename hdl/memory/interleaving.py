"""One scan port for a region whose rows are dealt out among several memories."""

from collections.abc import Sequence

from amaranth import Array, Module, Mux, Signal

from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.memory.scan import CYCLES_A_BYTE, Scan, overhear


def scan_interleaved(m: Module, scan: Scan, parts: Sequence[Scan], words: int, rows: int) -> None:
    """Pass `scan` to the one of `parts` that has its row, of `rows` of `words` words.

    To save a divider, it counts its way to each address, a word a cycle, while the host waits.
    """
    at = Signal(range(rows * words))
    wanted = register(m, scan.address[: len(at)], scan.selected)
    word, part, row_start = Signal(range(words)), Signal(range(len(parts))), Signal.like(at)
    with m.If(less(wanted, at)):
        m.d.sync += [at.eq(0), word.eq(0), part.eq(0), row_start.eq(0)]
    with m.Elif(wanted != at):
        m.d.sync += [at.eq(at + 1), word.eq(word + 1)]
        with m.If(word == words - 1):
            wraps = part == len(parts) - 1
            m.d.sync += [word.eq(0), part.eq(Mux(wraps, 0, part + 1))]
            m.d.sync += row_start.eq(row_start + Mux(wraps, words, 0))

    settling = Signal(range(CYCLES_A_BYTE))
    with m.If((wanted != at) | scan.shift | ~scan.selected):
        m.d.sync += settling.eq(CYCLES_A_BYTE - 1)
    with m.Elif(settling != 0):
        m.d.sync += settling.eq(settling - 1)
    m.d.comb += scan.waiting.eq(scan.selected & (settling != 0))
    m.d.comb += scan.outgoing.eq(register(m, Array(each.outgoing for each in parts)[part]))

    address = register(m, row_start + word)
    for number, each in enumerate(parts):
        overhear(m, scan, each)
        m.d.comb += each.selected.eq(delay(m, scan.selected & (part == number)))
        m.d.comb += each.address.eq(address)
