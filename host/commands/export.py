"""`bnnbot export`: write the gateware as Verilog."""

import argparse
from dataclasses import replace
from pathlib import Path

from bnnbot.boards.catalog import find_board
from bnnbot.boards.verilog import to_verilog
from bnnbot.golden.rules import model_class
from bnnbot.hdl.chip import Chip
from bnnbot.hdl.learner import Learner
from bnnbot.host.commands.network_options import add_network_options, chosen_network
from bnnbot.host.files import replacing


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path("bnnbot.v"), help="(default: %(default)s)"
    )
    add_network_options(parser)
    parser.add_argument(
        "--learner",
        action="store_true",
        help="the learner alone, with streams for ports and its power-on state built in",
    )
    parser.add_argument("--seed", type=int, default=0, help="for that state (default: 0)")


def run(args: argparse.Namespace) -> None:
    """Write one module, `bnnbot`, with the widths that the board would give it."""
    network, fabric = chosen_network(args), find_board(args.board).fabric
    with replacing(args.file) as draft:
        if args.learner:
            state = model_class(network).power_on(network, args.seed)
            draft.write_text(to_verilog(Learner(network, replace(fabric, shared_words=0), state)))
        else:
            draft.write_text(to_verilog(Chip(network, fabric)))
    print(f"wrote {network} to {args.file}")
