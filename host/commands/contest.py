"""What `battle` and `replay` share: a gun, its scoreboard, and the report on both."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from bnnbot.golden.errors import BnnbotError
from bnnbot.host.commands.chip_options import add_chip_options, add_waveform_options, open_gun
from bnnbot.host.commands.scoreboard import Scoreboard
from bnnbot.host.files import replacing
from bnnbot.host.game.scene import Arena, Gun
from bnnbot.host.guns.chip import ChipGun
from bnnbot.host.guns.rivals import rivals
from bnnbot.host.guns.software import TARGETING, SoftwareGun
from bnnbot.host.report.camera import Camera
from bnnbot.host.report.page import render_page


class Contest(NamedTuple):
    """The gun to aim with, and where to score it."""

    gun: Gun
    scoreboard: Scoreboard


def add_contest_options(parser: ArgumentParser) -> None:
    """Add the choice of gun, the chip's options and --report."""
    parser.add_argument(
        "--gun",
        choices=["chip", *TARGETING],
        default="chip",
        help="aim with the chip (the default) or with a software gun",
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="write a page that plays the battle back"
    )
    add_chip_options(parser)
    add_waveform_options(parser)


@contextmanager
def open_contest(
    args: Namespace, arena: Arena, title: str, length: int, unit: str
) -> Iterator[Contest]:
    """Set up for a battle of `length` units, and write its report if the block ends well."""
    with ExitStack() as stack:
        report = args.report and stack.enter_context(replacing(args.report))
        others = stack.enter_context(rivals())
        gun: ChipGun | SoftwareGun
        if args.gun == "chip":
            gun = stack.enter_context(open_gun(args, arena, watch=bool(report)))
        elif unused := [name for name in ("save", "load", "verify", "vcd") if getattr(args, name)]:
            raise BnnbotError(f"--{unused[0]} is for the chip, and cannot go with --gun {args.gun}")
        else:
            gun = SoftwareGun(args.gun, arena)
        bar = tqdm(total=length, unit=unit, leave=False, disable=None)
        name = "chip" if args.gun == "chip" else f"our {args.gun}"
        scoreboard = Scoreboard(name, others, stack.enter_context(bar))
        if not report:
            yield Contest(gun, scoreboard)
            return
        camera = Camera(gun, arena)
        yield Contest(camera, scoreboard)
        page = render_page(title, camera, scoreboard.summary(), scoreboard.curves())
        report.write_text(page, "utf-8")
