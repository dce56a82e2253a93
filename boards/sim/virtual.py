"""The virtual board: a board's top-level gateware, compiled and driven at its pins."""

import ctypes
import logging
import os
from pathlib import Path

from bnnbot.boards.board import Board
from bnnbot.golden.cache import fingerprint
from bnnbot.golden.network import Network
from bnnbot.golden.protocol.wire import END
from bnnbot.golden.rules import gateware_module, model_class

log = logging.getLogger(__name__)

SHORT_BIT = 2
"""Cycles in a bit on the fastest UART that the gateware can run. Idle cycles only cost time."""

_ROOM = 1 << 16


class Timing(ctypes.Structure):
    """Cycle counts since power-on.

    `now` is the present. `sent` is the middle of the last stop bit to the chip, where a UART has
    its byte. `answered` is the chip's first start bit after that, and `busy` its last busy cycle.
    `worked` is how many have been busy.
    """

    _fields_ = tuple((n, ctypes.c_uint64) for n in ("now", "sent", "answered", "busy", "worked"))


class VirtualBoard:
    """A compiled chip whose clock runs only inside `exchange`."""

    def __init__(self, library: Path, bit_cycles: int = SHORT_BIT, clock_mhz: float = 100) -> None:
        self._library = lib = ctypes.CDLL(str(library))
        lib.board_open.restype = ctypes.c_void_p
        lib.board_timing.restype = ctypes.POINTER(Timing)
        half_period = ctypes.c_uint64(round(5e5 / clock_mhz))
        self._board = ctypes.c_void_p(lib.board_open(bit_cycles, half_period))
        self._timing = lib.board_timing(self._board)
        self._heard = ctypes.create_string_buffer(2 * _ROOM)

    @property
    def timing(self) -> Timing:
        """A copy of the cycle counts."""
        return Timing.from_buffer_copy(self._timing.contents)

    def exchange(self, data: bytes, *, settle: bool = False) -> bytes:
        """Send `data`, and return all that the chip says until a packet ends or it goes quiet.

        With `settle`, go on past the end of a packet until the chip has finished learning.
        """
        heard = b""
        for start in range(0, len(data) or 1, _ROOM):
            piece = data[start : start + _ROOM]
            size, room = ctypes.c_size_t(len(piece)), ctypes.c_size_t(len(self._heard))
            count = self._library.board_exchange(
                self._board, piece, size, self._heard, room, -1 if settle else END
            )
            heard += ctypes.string_at(self._heard, count)
        return heard

    def set_bit_cycles(self, cycles: int) -> None:
        """Change the baud rate at both ends, while the line is idle."""
        self._library.board_set_bit_cycles(self._board, cycles)

    def reset(self) -> None:
        """Hold the chip in reset for a cycle. The board must be compiled to `debug`."""
        self._library.board_reset(self._board)

    def dump(self, path: Path | None) -> None:
        """Start writing waveforms to `path`, or stop. The board must be compiled to `debug`."""
        self._library.board_dump(self._board, path and os.fsencode(path))

    def close(self) -> None:
        """Free the chip."""
        self._library.board_close(self._board)


def compiled_board(
    network: Network, board: Board, *, exact: bool = False, debug: bool = False
) -> Path:
    """The library that simulates `network` on `board`, compiled now unless it is in the cache.

    An `exact` one is slower, being Verilator's of the very Verilog that `export` writes. So is one
    that is compiled to `debug`, which can also be reset and can dump waveforms.
    """
    from bnnbot.boards.sim import compilers

    board.require_room(network)
    exact |= debug
    gateware = "bnnbot.hdl.chip", gateware_module(network)
    modules = *gateware, model_class(network).__module__, compilers.__name__

    def make(folder: Path) -> Path:
        from bnnbot.hdl.chip import Chip

        log.warning("compiling the virtual %s for %s; this happens once", board.name, network)
        chip = Chip(network, board.fabric)
        if exact:
            return compilers.compile_exactly(folder, chip, trace=debug)
        return compilers.compile_translation(folder, chip)

    design = network.shape, board.fabric, [fingerprint(module) for module in modules]
    return compilers.cached(make, design, debug, exact=exact)
