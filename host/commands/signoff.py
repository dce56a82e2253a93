"""`bnnbot signoff`: check the netlist that is placed against the golden model."""

import argparse
import json
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bnnbot.boards.catalog import find_board
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.rules import model_class
from bnnbot.host.bench.stimulus import random_ticks
from bnnbot.host.chip import Driver, connect
from bnnbot.host.commands.network_options import (
    add_json_option,
    add_network_options,
    chosen_network,
)

log = logging.getLogger(__name__)

LARGEST_READ = 1 << 18
"""Bits in the largest region to read back. A larger one would take hours, and shows in the aims."""

_HOP_TICKS = 4


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_network_options(parser)
    add_json_option(parser)
    parser.add_argument("--ticks", type=int, default=300, help="(default: %(default)s)")
    parser.add_argument(
        "--folder", type=Path, help="where to work (default: build/gates-BOARD-RULE)"
    )


def run(args: argparse.Namespace) -> None:
    """From power-on: a handshake, a load, ticks that learn, and the state that they leave."""
    from bnnbot.boards.gates.board import gate_level_board
    from bnnbot.boards.synthesis.bitstream import folder_name

    network, board = chosen_network(args), find_board(args.board)
    if args.ticks < 1:
        raise BnnbotError("--ticks must be at least 1")
    folder = args.folder or Path("build", f"gates-{folder_name(network, board)}")
    log.warning("simulating the gates of %s for %s; this takes minutes", network, board.name)
    gates = gate_level_board(network, board, folder.resolve())
    regions = model_class(network).regions(network)
    unread = [name for name, region in regions.items() if region.size > LARGEST_READ]
    names = [field for name in regions if name not in unread for field in regions[name].fields]
    with connect(network, gates, board) as chip:
        chip.shadow(verify=True)
        aims = set(_play(chip, args.ticks))
        assert chip.model
        for name, array in chip.read_state(names).items():
            if not np.array_equal(array, chip.model.state[name]):
                raise BnnbotError(f"the netlist's {name} differs from the model's")
        if chip.link.retries:
            raise BnnbotError(f"the netlist missed {chip.link.retries} requests")
        cycles = gates.timing.now
    if args.json:
        print(
            json.dumps({"ticks": chip.ticks, "cycles": cycles, "aims": len(aims), "unread": unread})
        )
        return
    print(f"Passed: {chip.ticks} ticks, of {cycles:,} cycles and {len(aims)} different aims.")
    print(f"Too large to read back: {', '.join(unread) or 'nothing'}.")


def _play(chip: Driver, ticks: int) -> Iterator[int]:
    """The aims of random ticks. A ring's cursor hops along it, so that every page is used."""
    episodes = chip.network.shape.get("episodes", 0)
    for number, tick in enumerate(random_ticks(chip.network, ticks, landings=[2])):
        if episodes and number % _HOP_TICKS == 0:
            chip.write_state({"cursor": episodes * number // ticks})
        yield chip.tick(tick)
