"""The ECP5's block RAM, `DP16KD`, of which Yosys has no model.

It covers one clock and at most one port that writes, with no output reset and no chip select.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from bnnbot.golden.errors import BnnbotError
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.pipeline import Bits

PORTS = "AB"
BUSES = {"AD": 14, "DI": 18, "DO": 18}
"""The cell has a pin for each bit of these at each port: `ADA0`, `ADA1` and so on."""

CONTROLS = "CE", "OCE", "WE", "RST"

_BYTE, _ROW = 9, 36
_UNUSED_ADDRESS_BITS = {1: 0, 2: 1, 4: 2, 9: 3, 18: 4, 36: 5}


class Mode(NamedTuple):
    """How a block is configured. The pairs are for ports A and B."""

    widths: tuple[int, ...]
    write_modes: tuple[str, ...]
    registered: tuple[bool, ...]
    init: tuple[int, ...]
    """Its 512 rows of 36 bits."""

    @classmethod
    def of(cls, cell: Mapping[str, Any]) -> Self:
        """The mode of a cell in Yosys's JSON netlist, if the model covers it."""
        given, pins = cell["parameters"], cell["connections"]
        tied_low = [f"CS{port}{bit}" for port in PORTS for bit in range(3)]
        tied_low += ["RSTA", "RSTB"] * (given["RESETMODE"] != "SYNC")
        registered = tuple(given[f"REGMODE_{port}"] == "OUTREG" for port in PORTS)
        tied_low += [f"RST{port}" for port, has in zip(PORTS, registered, strict=True) if has]
        usual = {f"CLK{port}MUX": f"CLK{port}" for port in PORTS}
        usual |= {f"CSDECODE_{port}": "0b000" for port in PORTS}
        odd = [name for name, value in usual.items() if given[name] != value]
        odd += [pin for pin in tied_low if pins[pin] != ["0"]]
        odd += ["WEB"] * (["0"] not in (pins["WEA"], pins["WEB"]))
        odd += ["CLKB"] * (len({pins[f"CLK{p}"][0] for p in PORTS if pins[f"CE{p}"] != ["0"]}) > 1)
        if odd:
            raise BnnbotError(f"the model of a block RAM does not cover this use of {odd[0]}")
        # Each INITVAL holds 16 half rows, of which each is padded to 20 bits.
        lines = (int(given[f"INITVAL_{n:02X}"], 2) for n in range(64))
        halves = [line >> 20 * n & (1 << 18) - 1 for line in lines for n in range(16)]
        return cls(
            tuple(int(given[f"DATA_WIDTH_{port}"], 2) for port in PORTS),
            tuple(given.get(f"WRITEMODE_{port}", "NORMAL") for port in PORTS),
            registered,
            tuple(low | high << 18 for low, high in zip(halves[::2], halves[1::2], strict=True)),
        )


class BlockRamModel(wiring.Component):
    """2,048 bytes of 9 bits, of which a port narrower than a byte sees 8.

    An address counts in bits, and a wide port ignores its low ones or, from 18 bits up, takes them
    as byte enables. At 36 bits, port A writes from both inputs and port B reads to both outputs.
    A word that one port reads while the other writes it is undefined, so the model spoils it.
    An output register takes its port's word on the cycles of `OCE`.
    """

    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        pins = {"AD": In(14), "DI": In(18), "DO": Out(18), **dict.fromkeys(CONTROLS, In(1))}
        super().__init__({name + port: pin for port in PORTS for name, pin in pins.items()})

    def elaborate(self, platform: object) -> Module:
        """Add the memory and both ports."""
        m, mode = Module(), self._mode
        m.submodules.rows = rows = Memory(shape=_ROW, depth=len(mode.init), init=mode.init)
        write, ports = rows.write_port(), []
        for port, width, write_mode in zip(PORTS, mode.widths, mode.write_modes, strict=True):
            address, enabled, resets = (self._pin(name, port) for name in ("AD", "CE", "RST"))
            read, place = rows.read_port(domain="comb"), _place(address, width)
            data = Cat(self._pin("DI", port), self._pin("DI", "B"))[:width]
            mask, writes = Signal(_ROW), enabled & self._pin("WE", port) & ~resets
            m.d.comb += read.addr.eq(address[5:])
            with m.If(writes):
                m.d.comb += mask.eq(_written_bits(address, width) << place)
                m.d.comb += [write.en.eq(1), write.addr.eq(read.addr)]
                m.d.comb += write.data.eq(read.data & ~mask | data << place & mask)
            ports.append((read, place, mask, writes, write_mode))

        outputs = [Signal(width) for width in mode.widths]
        for n, (read, place, _, writes, write_mode) in enumerate(ports):
            other, _, spoiled, *_ = ports[1 - n]
            row = read.data ^ Mux(other.addr == read.addr, spoiled, 0)
            row = Mux(writes, write.data, row) if write_mode == "WRITETHROUGH" else row
            keeps = writes if write_mode == "NORMAL" else Const(0)
            with m.If(self._pin("RST", PORTS[n])):
                m.d.sync += outputs[n].eq(0)
            with m.Elif(self._pin("CE", PORTS[n]) & ~keeps):
                m.d.sync += outputs[n].eq(row >> place)
        wide = mode.widths[1] == _ROW
        both = [outputs[1][:18], outputs[1][18:]] if wide else outputs
        for port, word, registered in zip(PORTS, both, mode.registered, strict=True):
            enabled = self._pin("OCE", "B" if wide else port)
            m.d.comb += self._pin("DO", port).eq(register(m, word, enabled) if registered else word)
        return m

    def _pin(self, name: str, port: str) -> Bits:
        pin: Bits = getattr(self, name + port)
        return pin


def _place(address: Bits, width: int) -> Bits:
    """Where in its row a word starts."""
    bit = address[:5] & (-1 << _UNUSED_ADDRESS_BITS[width] & 31)
    return bit[3:5] * _BYTE + bit[:3]


def _written_bits(address: Bits, width: int) -> Bits:
    if width <= _BYTE:
        return Const((1 << width) - 1, width)
    return Cat(address[n].replicate(_BYTE) for n in range(width // _BYTE))
