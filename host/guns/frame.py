"""The frame: features as thermometer codes, so that Hamming distance is Manhattan distance."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from bnnbot.golden.errors import BnnbotError
from bnnbot.host.guns.features import Features

Code = Sequence[tuple[str, float]]
"""For each bit of the frame, the feature and the threshold above which the bit is set."""

_THRESHOLDS = {
    "flight": (14, 20, 26, 31, 36, 42),
    "lateral": (0.5, 1.5, 3, 4.5, 6, 7, 7.6),
    "advancing": (-5, -2.5, -0.8, 0.8, 2.5, 5),
    "acceleration": (-1.5, -0.01, 0.01),
    "speed": (1, 5, 7.9),
    "wall_ahead": (0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.1, 1.35),
    "wall_behind": (0.2, 0.45, 0.7, 1),
    "since_reversal": (0.06, 0.15, 0.28, 0.45, 0.7, 1, 1.5),
    "since_slowing": (0.04, 0.12, 0.25, 0.42, 0.65, 1),
    "travel_8": (0, 0.45, 0.85),
    "travel_16": (-0.2, 0.15, 0.5, 0.8),
    "travel_32": (-0.3, 0, 0.3, 0.6),
    "turn": (-4.5, -2, -0.4, 0.4, 2, 4.5),
    "reload": (0.35, 0.7),
}
BUILT_IN_CODE = tuple((name, float(at)) for name, levels in _THRESHOLDS.items() for at in levels)


class Encoder:
    """Turns features into a frame, with one table look-up a feature."""

    def __init__(self, code: Code) -> None:
        if unknown := sorted({name for name, _ in code} - set(Features._fields)):
            raise BnnbotError(f"the network's frame uses an unknown feature, {unknown[0]!r}")
        self._tables = []
        for index, feature in enumerate(Features._fields):
            bits = sorted((at, 1 << bit) for bit, (name, at) in enumerate(code) if name == feature)
            if bits:
                thresholds, masks = zip(*bits, strict=True)
                self._tables.append((index, thresholds, (0, *accumulate(masks))))

    def encode(self, features: Features) -> int:
        """The frame's bits, the first of the code in the lowest place."""
        frame = 0
        for index, thresholds, masks in self._tables:
            frame |= masks[bisect_left(thresholds, features[index])]
        return frame
