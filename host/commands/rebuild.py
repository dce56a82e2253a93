"""`bnnbot rebuild`: build the standard networks, and record them in the docs and the limits."""

import argparse
import logging
import tomllib
from pathlib import Path

from bnnbot.boards.catalog import BOARD_NAMES, DEFAULT_BOARD, find_board
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.rules import DEFAULT_NETWORK, NETWORKS
from bnnbot.host.files import replacing, require_separate, require_writable
from bnnbot.host.networks import load_network

log = logging.getLogger(__name__)

STANDARD = (
    *((board, DEFAULT_NETWORK) for board in BOARD_NAMES),
    ("icebreaker", "rstdp"),
    *((DEFAULT_BOARD, rule) for rule in NETWORKS if rule != DEFAULT_NETWORK),
)
"""The default network on every board, and every rule on the default board."""

PASSES = 3
"""The default network should meet each board's clock from this many seeds."""


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    for option, names in (("--boards", BOARD_NAMES), ("--rules", list(NETWORKS))):
        parser.add_argument(
            option, nargs="+", choices=names, default=names, metavar="NAME", help="only these"
        )
    parser.add_argument("--every-seed", action="store_true", help="try all five seeds")
    for option, path in {
        "--folder": "build",
        "--page": "docs/boards.md",
        "--limits": "constraints/limits.toml",
    }.items():
        parser.add_argument(option, type=Path, default=Path(path), help="(default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    """Record each build as it ends, and go on past any that fails. A finished one is not redone."""
    from bnnbot.boards.synthesis.table import with_rows

    for path in (args.page, args.limits):
        require_writable(path)
    require_separate({"--page": args.page, "--limits": args.limits}, [])
    try:
        with_rows(args.page.read_text("utf-8"))
        tomllib.loads(args.limits.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise BnnbotError(f"--page and --limits must be the checkout's files: {error}") from error
    chosen = [(b, rule) for b, rule in STANDARD if b in args.boards and rule in args.rules]
    if not chosen:
        raise BnnbotError(f"only {DEFAULT_BOARD} has every rule as a standard network")
    failed = []
    for board, rule in chosen:
        try:
            _rebuild(args, board, rule)
        except BnnbotError as error:
            log.error("%s on %s: %s", rule, board, error)
            failed.append(f"{rule} on {board}")
    if failed:
        raise BnnbotError(f"these failed, and keep their old figures: {', '.join(failed)}")


def _rebuild(args: argparse.Namespace, name: str, rule: str) -> None:
    from bnnbot.boards.synthesis.bitstream import SEEDS, SPARE, folder_name, make_bitstream
    from bnnbot.boards.synthesis.limits import with_limits
    from bnnbot.boards.synthesis.table import table_row, with_rows

    board, network = find_board(name), load_network(rule, name)
    folder = args.folder / folder_name(network, board)
    wanted = PASSES if rule == DEFAULT_NETWORK else 1
    passes = len(SEEDS) if args.every_seed else wanted
    result = make_bitstream(network, board, folder, may_slow=False, passes=passes)
    row = table_row(network, board, result)
    # Both are read only now, so that several runs can share them.
    for path, text in {
        args.page: with_rows(args.page.read_text("utf-8"), row),
        args.limits: with_limits(args.limits.read_text("utf-8"), board, rule, result.resources),
    }.items():
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")
    print(row, flush=True)
    spare = (result.fmax_mhz or 0) / board.clock_mhz - 1
    if rule == DEFAULT_NETWORK and spare < SPARE:
        log.warning("%s on %s meets its clock by only %.1f%%", rule, name, 100 * spare)
    if result.passes < wanted:
        log.warning("%s on %s meets its clock from only %d of its seeds", rule, name, result.passes)
