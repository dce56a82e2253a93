"""`bnnbot replay`: aim through a recorded battle."""

from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

import numpy as np

from bnnbot.golden.errors import BnnbotError
from bnnbot.host.commands.contest import add_contest_options, open_contest
from bnnbot.host.commands.scoreboard import print_summary
from bnnbot.host.game.scoring import play
from bnnbot.host.game.trace_file import SAMPLE_BATTLE, count_lines, read_pieces, writing_table

_AIM_FORMATS = {"round": "%d", "tick": "%d", "angle": "%r"}


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "trace",
        nargs="?",
        type=Path,
        default=SAMPLE_BATTLE,
        metavar="TRACE",
        help="a .csv, .csv.gz, .csv.xz or Tank Royale .battle.gz file (default: a short sample)",
    )
    parser.add_argument("--aims", type=Path, metavar="AIMS.csv", help="write each tick's aim")
    parser.add_argument(
        "--shooter", metavar="NAME", help="the bot whose side to take in a Tank Royale recording"
    )
    add_contest_options(parser)


def run(args: Namespace) -> None:
    """Replay the trace, and print the hit rates."""
    lines = count_lines(args.trace)
    for output in filter(None, [args.aims, args.report, args.save]):
        if Path(output).exists() and args.trace.samefile(output):
            raise BnnbotError(f"{output} is the trace itself: write to another file")
    pieces = read_pieces(args.trace, args.shooter)
    first = next(pieces)
    title = f"Replay of {args.trace.name}"
    with (
        writing_table(args.aims, _AIM_FORMATS) as write_aims,
        open_contest(args, first.arena, title, lines, "tick") as (gun, scoreboard),
    ):
        for piece in chain([first], pieces):
            scoreboard.show(piece)
            aims = play(gun, piece)
            write_aims(np.column_stack([piece["round"], piece["tick"], aims]))
            scoreboard.score(piece, aims, len(piece))
        summary = scoreboard.finish()
    print_summary(summary, f"{title}.", args.json)
