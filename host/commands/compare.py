"""`bnnbot compare`: networks and software guns side by side on recorded battles."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network
from bnnbot.golden.rules import DEFAULT_NETWORK, NETWORKS
from bnnbot.host.commands.trial_options import add_trial_options, chosen_courses, within
from bnnbot.host.experiments.comparison import Interval, Standing, measure
from bnnbot.host.experiments.workers import open_workers
from bnnbot.host.guns.software import TARGETING
from bnnbot.host.networks import load_network
from bnnbot.host.settings import adjusted

PICTURES = (".png", ".svg", ".pdf")
CURVE_ROWS = 5
MOST_SWEPT = 64


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--versus",
        nargs="*",
        default=list(TARGETING),
        metavar="GUN",
        help="networks, network files and software guns to set beside --network "
        f"(default: {' '.join(TARGETING)})",
    )
    parser.add_argument(
        "--seeds", type=within(1, 100), default=3, metavar="N", help="runs a network (default: 3)"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help=f"draw the learning curves: {' '.join(PICTURES)}"
    )
    add_trial_options(parser)
    parser.epilog = "Give --set the same name with several values to get a column for each."


def run(args: Namespace) -> None:
    """Replay every trace with every gun, and print the table."""
    if args.plot and args.plot.suffix.lower() not in PICTURES:
        raise BnnbotError(f"{args.plot}: a plot's name ends in one of {', '.join(PICTURES)}")
    if args.plot:  # Before the work, since matplotlib is an extra that may be missing.
        from bnnbot.host.report.curves import plot_curves
    guns: dict[str, Network | str] = dict(_sweep(args))
    for name in args.versus:
        guns[name] = name if name in TARGETING else load_network(name, args.board)
    files = [Path(name) for name in args.versus if name not in (*TARGETING, *NETWORKS)]
    courses = chosen_courses(args, {"--plot": args.plot}, files)
    trials = len(guns) * len(courses) * args.seeds
    with (
        open_workers(args.scheduler, args.jobs) as workers,
        tqdm(total=trials, unit="trial", leave=False, disable=None) as bar,
    ):
        standings = measure(guns, courses, args.seeds, workers, bar.update)
    args.outputs.finish()
    figures = {name: standing._asdict() for name, standing in standings.items()}
    print(json.dumps({"seeds": args.seeds, "guns": figures}) if args.json else _table(standings))
    if args.plot:
        with args.outputs.writing(args.plot):
            plot_curves(args.plot, standings)


def _sweep(args: Namespace) -> Iterator[tuple[str, Network]]:
    """A titled network for each way of choosing among the values that `--set` gives each name."""
    choices: dict[str, dict[str, object]] = {}
    for name, value in args.set:
        choices.setdefault(name, {})[f"{name}={json.dumps(value, separators=(',', ':'))}"] = value
    if (count := prod(map(len, choices.values()))) > MOST_SWEPT:
        raise BnnbotError(f"--set makes {count:,} networks, and the most is {MOST_SWEPT}")
    source = args.network or DEFAULT_NETWORK
    network = load_network(source, args.board)
    for titles in product(*choices.values()):
        values = {name: choices[name][title] for name, title in zip(choices, titles, strict=True)}
        yield " ".join([source, *titles]), adjusted(network, values)


def _table(standings: Mapping[str, Standing]) -> str:
    first_name, first = next(iter(standings.items()))
    titles = [
        "Hit rate, %",
        *first.opponents,
        "",
        "Mean",
        "  95% over seeds",
        "  and opponents",
        f"Lead over {first_name}",
        "  95% over both",
        "",
        *(f"Part {part + 1} of {CURVE_ROWS} of a battle" for part in range(CURVE_ROWS)),
    ]
    columns = [_column(name, standing, standing is first) for name, standing in standings.items()]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    width = max(map(len, titles))
    rows = zip([title.ljust(width) for title in titles], *padded, strict=True)
    return "\n".join("  ".join(row).rstrip() for row in rows)


def _column(name: str, standing: Standing, is_first: bool) -> list[str]:
    parts = np.reshape(standing.learning_curve, (CURVE_ROWS, -1)).mean(axis=1)
    return [
        name,
        *(f"{rate:.2f}" for rate in standing.opponents.values()),
        "",
        f"{standing.hit_rate:.2f}",
        _span(standing.over_seeds),
        _span(standing.over_both),
        "-" if is_first else f"{standing.lead:+.2f}",
        "-" if is_first else _span(standing.lead_over_both),
        "",
        *(f"{rate:.2f}" for rate in parts),
    ]


def _span(interval: Interval) -> str:
    return f"{interval[0]:.1f} to {interval[1]:.1f}" if interval else "-"
