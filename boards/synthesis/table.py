"""The table of standard builds in the docs."""

from itertools import takewhile

from bnnbot.boards.board import Board
from bnnbot.boards.synthesis.bitstream import Build
from bnnbot.boards.synthesis.families import family_of
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network

HEADING = "| Board | Network | Episodes | Logic | Block RAMs | Clock, MHz | Fmax, MHz | Seeds |"


def table_row(network: Network, board: Board, result: Build) -> str:
    """A build's row."""
    family = family_of(board.device)
    assert family, "every listed board is built by YoWASP"
    cells = [
        f"`{board.name}`",
        f"`{network.rule}`",
        f"{network.shape.get('episodes', 0):,}",
        f"{result.resources[family.logic_cell]:,}",
        f"{result.resources.get(family.block_cell, 0)}/{board.fpga.blocks}",
        f"{result.clock_mhz:g}",
        f"{result.fmax_mhz:.1f}",
        f"{result.passes}/{len(result.seeds_mhz)}",
    ]
    return f"| {' | '.join(cells)} |"


def with_rows(page: str, *rows: str) -> str:
    """`page` with `rows` in its table, each in place of any for the same board and network."""
    lines = page.split("\n")
    if HEADING not in lines:
        raise BnnbotError(f"the page has no table that starts with {HEADING}")
    first = lines.index(HEADING) + 2
    old = list(takewhile(lambda line: line.startswith("|"), lines[first:]))
    by_build = {tuple(row.split("|")[1:3]): row for row in [*old, *rows]}
    lines[first : first + len(old)] = (row for _, row in sorted(by_build.items()))
    return "\n".join(lines)
