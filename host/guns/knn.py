"""k-nearest-neighbour targeting, the family of Robocode's champion guns."""

from math import isqrt
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from bnnbot.host.game.scene import Arena, Scene
from bnnbot.host.guns.features import Features
from bnnbot.host.guns.guess_factor import BINS, densest, nearest_bin
from bnnbot.host.guns.wave import Wave

MEMORY = 32768
"""Waves remembered. A new one then takes the place of the oldest."""
MOST_NEIGHBOURS = 200

_AXES = {  # Feature: (the value past which differences stop mattering, the weight of that range).
    "flight": (60, 3),
    "lateral": (8, 2),
    "advancing": (8, 1),
    "acceleration": (1, 1),
    "wall_ahead": (1.3, 3),
    "wall_behind": (1, 1.2),
    "since_reversal": (1.2, 1.3),
    "since_slowing": (1, 2),
    "travel_8": (1, 0.7),
    "travel_16": (1, 0.7),
    "travel_32": (1, 0.7),
    "turn": (6, 0.8),
}
_LIMITS, _WEIGHTS = np.array(list(_AXES.values()), np.float32).T
_measures = attrgetter(*_AXES)


class NearestNeighbours:
    """Fires where the waves of the most similar past situations landed most densely."""

    def __init__(self, arena: Arena) -> None:
        self._points = np.zeros((len(_AXES) + 1, MEMORY), np.float32)
        """A column a wave: its coordinates, then half of their squared length."""
        self._landed = np.zeros(MEMORY, np.uint8)
        self._count = 0
        self._unfiled: list[tuple[float, ...]] = []

    def learn(self, wave: Wave, features: Features) -> None:
        """Remember the wave."""
        self._landed[self._count % MEMORY] = nearest_bin(wave.factor)
        self._unfiled.append(_measures(features))
        self._count += 1

    def choose(self, scene: Scene, wave: Wave, features: Features) -> float:
        """The direction that would have hit most often in the nearest situations."""
        here = self._file_and_locate(features)
        known = min(self._count, MEMORY)
        if not known:
            return wave.bearing
        # Half of |p - here|^2, less a constant, as one product.
        distances = np.append(-here, np.float32(1)) @ self._points[:, :known]
        wanted = min(isqrt(2 * known), MOST_NEIGHBOURS)
        near = np.flatnonzero(distances <= np.partition(distances, wanted - 1)[wanted - 1])
        weights = 1 / (np.abs(distances[near] + here @ here / 2) + 0.02)
        return densest(np.bincount(self._landed[near], weights, BINS).astype(float), wave)

    def _file_and_locate(self, features: Features) -> NDArray[np.float32]:
        """Store the waves learnt since the last aim, and return the coordinates of `features`."""
        points = np.array([*self._unfiled, _measures(features)], np.float32)
        points = np.minimum(np.maximum(points / _LIMITS, -1), 1) * _WEIGHTS
        slots = np.arange(self._count - len(self._unfiled), self._count) % MEMORY
        self._points[:-1, slots] = points[:-1].T
        self._points[-1, slots] = (points[:-1] ** 2).sum(axis=1) / 2
        self._unfiled.clear()
        return np.asarray(points[-1])
