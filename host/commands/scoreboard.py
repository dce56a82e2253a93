"""A gun's hit rate beside the software guns': on standard error as it goes, then in summary."""

import json
import sys
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from tqdm import tqdm

from bnnbot.host.game.physics import Floats
from bnnbot.host.game.scoring import Tally, hit_rate, learning_curve
from bnnbot.host.game.trace import Trace
from bnnbot.host.guns.rivals import Rivals
from bnnbot.host.guns.software import TARGETING

PROGRESS_ROWS = 12
CURVE_POINTS = 20
FEWEST_WAVES_A_POINT = 50


class Scoreboard:
    """Scores a battle piece by piece: `show` a piece, aim through it, then `score` the aims.

    The software guns have until the next `show`, or `finish`, so a battle need not wait for them.
    """

    def __init__(self, gun: str, rivals: Rivals, bar: "tqdm[Any]") -> None:
        self.names = [gun, *TARGETING]
        self._rivals = rivals
        self._bar = bar
        self._progress = 0
        self._tally = Tally()
        self._rows = self._waves = 0
        self._pending: tuple[Trace, Floats, int, str] | None = None
        self._started = time.perf_counter()

    def show(self, piece: Trace) -> None:
        """Set the software guns to work on the next piece."""
        self._settle()
        self._rivals.show(piece)

    def score(self, piece: Trace, aims: Floats, progress: int, note: str = "") -> None:
        """Score the gun's aims on that piece, which took the bar forward by `progress`."""
        self._pending = piece, aims, progress, note

    def finish(self) -> dict[str, Any]:
        """Print the last row, and return the summary."""
        self._settle()
        self._print_row()
        return self.summary()

    def curves(self) -> list[list[float]]:
        """Each gun's learning curve."""
        hits = self._tally.hits()
        points = min(CURVE_POINTS, max(1, hits.shape[1] // FEWEST_WAVES_A_POINT))
        return [learning_curve(line, points) for line in hits]

    def summary(self) -> dict[str, Any]:
        """The figures so far. Hit rates are percentages."""
        (gun, ours), *others = zip(self.names, self._tally.hits(), strict=True)
        return {
            "gun": gun,
            "ticks": self._tally.ticks,
            "ticks_per_second": round(self._tally.ticks / (time.perf_counter() - self._started)),
            "gaps": self._tally.gaps,
            "waves": len(ours),
            "hit_rate": hit_rate(ours),
            "baselines": {name: hit_rate(hits) for name, hits in others},
            "learning_curve": [round(rate, 2) for rate in self.curves()[0]],
        }

    def _settle(self) -> None:
        if not self._pending:
            return
        (piece, aims, progress, note), self._pending = self._pending, None
        self._tally.add(piece, np.vstack([aims, self._rivals.aims()]))
        self._bar.update(progress)
        self._progress += progress
        if (due := PROGRESS_ROWS * self._progress // int(self._bar.total or 1)) > self._rows:
            self._print_row(note)
            self._rows = due

    def _print_row(self, note: str = "") -> None:
        recent = self._tally.hits()[:, self._waves :]
        if not recent.size:
            return
        widths = [max(len(name), 6) for name in self.names]
        if not self._waves:
            titles = "  ".join(map(str.rjust, self.names, widths))
            self._bar.write(f"Hits since the row above\n{'tick':>9}  {titles}", sys.stderr)
        rates = "  ".join(map(str.rjust, (f"{hit_rate(line):.1f}%" for line in recent), widths))
        self._bar.write(f"{self._tally.ticks:9,}  {rates}  {note}".rstrip(), sys.stderr)
        self._waves += recent.shape[1]


def print_summary(summary: Mapping[str, Any], headline: str, as_json: bool) -> None:
    """End a command with its figures."""
    if as_json:
        print(json.dumps(summary))
        return
    print(f"\n{headline}")
    print(f"{summary['ticks']:,} ticks, {summary['ticks_per_second']:,} a second.")
    if summary["gaps"]:
        print(f"Gaps in the ticks: {summary['gaps']:,}. Waves that cross one are not scored.")
    print(f"Hit rate on the same {summary['waves']:,} waves:")
    for name, rate in [(summary["gun"], summary["hit_rate"]), *summary["baselines"].items()]:
        print(f"  {name:<18}{rate:6.2f}%  {'#' * round(rate / 2)}")
