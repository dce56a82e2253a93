"""Segmented guess-factor targeting: count where waves landed in situations like this one."""

from bisect import bisect
from collections import defaultdict
from functools import cache, partial

import numpy as np

from bnnbot.host.game.physics import Floats
from bnnbot.host.game.scene import Arena, Scene
from bnnbot.host.guns.features import Features
from bnnbot.host.guns.wave import Wave

BINS = 63
_FACTORS = np.linspace(-1, 1, BINS)
_SEPARATIONS = _FACTORS[:, None] - _FACTORS

_SEGMENTS = {
    "lateral": (1, 4, 7),
    "acceleration": (-0.01, 0.01),
    "wall_ahead": (0.35, 0.7, 1.1),
    "flight": (22, 31, 40),
    "since_reversal": (0.15, 0.4, 0.9),
    "wall_behind": (0.5,),
    "since_slowing": (0.1, 0.3, 0.7),
    "advancing": (-2, 2),
}
_CUTS = [(Features._fields.index(name), edges) for name, edges in _SEGMENTS.items()]
_TABLES = (3, 5, 8)
"""How many of the segmentations each table uses: a coarse one learns fast, and a fine one well."""
_DOUBT = 20
"""Visits at which a segment has half of its full say."""


def nearest_bin(factor: float) -> int:
    """The bin of a guess factor."""
    return min(max(round((factor + 1) * (BINS - 1) / 2), 0), BINS - 1)


def densest(visits: Floats, wave: Wave) -> float:
    """The direction that covers the most visits, given the enemy's width. Head-on if none."""
    if not visits.any():
        return wave.bearing
    return wave.angle(float(_FACTORS[(_kernel(round(wave.half_width * BINS)) @ visits).argmax()]))


@cache
def _kernel(half_width_in_half_bins: int) -> Floats:
    spread = 0.75 * max(1, half_width_in_half_bins) / BINS
    return np.asarray(np.exp(-0.5 * (_SEPARATIONS / spread) ** 2))


class GuessFactor:
    """Three tables of visit counts, from coarse to fine."""

    def __init__(self, arena: Arena) -> None:
        self._visits: dict[tuple[int, ...], Floats] = defaultdict(partial(np.zeros, BINS))

    def learn(self, wave: Wave, features: Features) -> None:
        """Count a visit in each table."""
        landed = nearest_bin(wave.factor)
        for visits in self._segments(features):
            visits[landed] += 1

    def choose(self, scene: Scene, wave: Wave, features: Features) -> float:
        """The direction most visited in the present segments."""
        visits = np.array(self._segments(features))
        return densest(1 / (visits.sum(axis=1) + _DOUBT) @ visits, wave)

    def _segments(self, features: Features) -> list[Floats]:
        key = tuple([bisect(edges, features[index]) for index, edges in _CUTS])
        return [self._visits[key[:depth]] for depth in _TABLES]
