"""The supported boards. Each module here is one: its name is the board's, and it sets `BOARD`."""

import pkgutil
from importlib import import_module

from bnnbot.boards.board import Board
from bnnbot.golden.errors import BnnbotError

DEFAULT_BOARD = "ulx3s-85f"

BOARD_NAMES = tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))


def find_board(name: str) -> Board:
    """The board of this name."""
    if name not in BOARD_NAMES:
        raise BnnbotError(f"there is no board {name!r}; the boards are {', '.join(BOARD_NAMES)}")
    board: Board = import_module(f"{__name__}.{name.replace('-', '_')}").BOARD
    return board
