"""The options that say which network, on which board."""

import argparse
import json

from bnnbot.boards.catalog import BOARD_NAMES, DEFAULT_BOARD
from bnnbot.golden.network import Network
from bnnbot.golden.rules import DEFAULT_NETWORK, NETWORKS
from bnnbot.host.networks import load_network
from bnnbot.host.settings import adjusted, unrepeated


def add_network_options(parser: argparse.ArgumentParser, usual: str = DEFAULT_NETWORK) -> None:
    """Add `--network`, whose help names the `usual` one, `--set` and `--board`."""
    parser.add_argument(
        "--network",
        metavar="NAME_OR_FILE",
        help=f"{', '.join(NETWORKS)}, a network file, or a rule's Python file (default: {usual})",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="change one of the network's parameters or rates",
    )
    parser.add_argument(
        "--board",
        default=DEFAULT_BOARD,
        metavar="NAME_OR_FILE",
        help=f"{', '.join(BOARD_NAMES)}, or a Python file; add @BAUD for another rate "
        "(default: %(default)s)",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def chosen_network(args: argparse.Namespace) -> Network:
    """The network that the options describe."""
    return adjusted(load_network(args.network or DEFAULT_NETWORK, args.board), unrepeated(args.set))


def _setting(text: str) -> tuple[str, object]:
    name, _, value = text.lower().partition("=")
    try:
        return name, json.loads(value)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not like dense=true or aims=32") from error
