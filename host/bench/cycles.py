"""Cycle counts of whole ticks, taken at the virtual board's pins with its UART at the real rate."""

from collections.abc import Iterable
from statistics import median_low
from typing import NamedTuple

from bnnbot.boards.board import Board
from bnnbot.boards.virtual import VirtualBoard, compiled_board
from bnnbot.golden.network import Network
from bnnbot.golden.rules import model_class
from bnnbot.golden.state import State
from bnnbot.golden.tick import Tick
from bnnbot.host.bench.stimulus import random_ticks
from bnnbot.host.chip import connect

WORST_LANDINGS = 4


class TickCycles(NamedTuple):
    """Cycles from the middle of a request's last stop bit, and an ordinary tick's bytes."""

    aim: int
    """To the start bit of the aim: the median over ticks with one wave."""
    typical_tick: int
    """To the end of all learning: the same median."""
    worst_tick: int
    """The most seen on any tick with `WORST_LANDINGS` waves, a round's first included."""
    bytes_a_tick: int


def tick_cycles(network: Network, board: Board, ticks: int = 40) -> TickCycles:
    """Measure `ticks` ordinary ticks and as many busy ones, from the rule's busiest state."""
    busiest: State = model_class(network).busiest(network)
    virtual = VirtualBoard(compiled_board(network, board))
    with connect(network, virtual, board.name, state=busiest) as chip:
        virtual.exchange(b"", settle=True)
        virtual.set_bit_cycles(board.bit_cycles)

        def measure(stimulus: Iterable[Tick]) -> list[tuple[int, int, int]]:
            counts = []
            for tick in stimulus:
                before = chip.link.bytes
                chip.tick(tick)
                virtual.exchange(b"", settle=True)
                at = virtual.timing
                counts.append((at.answered - at.sent, at.busy - at.sent, chip.link.bytes - before))
            return counts

        ordinary = measure(random_ticks(network, ticks, landings=[1]))
        busy = measure(random_ticks(network, ticks, seed=1, landings=[WORST_LANDINGS]))
    aim, typical, size = (median_low(column) for column in zip(*ordinary, strict=True))
    return TickCycles(aim, typical, max(whole for _, whole, _ in busy), size)
