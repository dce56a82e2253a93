"""The frame: features as thermometer codes, so that Hamming distance is Manhattan distance."""

from bisect import bisect_left
from itertools import accumulate

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network
from bnnbot.host.guns.features import Features

Code = tuple[tuple[str, float], ...]
"""For each bit of the frame, the feature and the threshold above which the bit is set."""

BUILT_IN_CODE: Code = (
    ("distance", 410.0),
    ("distance", 380.0),
    ("dash_to_wall", 0.48),
    ("turn", 0.013),
    ("linear", 0.55),
    ("wall_gap", 28.0),
    ("distance", 310.0),
    ("dash", 0.8),
    ("ticks_at_speed", 11.5),
    ("turn_rate", 0.01),
    ("slant", -0.039),
    ("circular", 0.005),
    ("dash_to_wall", 0.1),
    ("dash_to_wall", 0.31),
    ("slant", -0.55),
    ("dash", 0.13),
    ("turn_rate", 3.8),
    ("circular", 0.046),
    ("circular", 0.35),
    ("escape_behind", 0.95),
    ("lateral_acceleration", 0.78),
    ("circular", 0.21),
    ("travel_8", 0.005),
    ("dash_turning", 0.66),
    ("speed", 5.1),
    ("dash_turning", 0.46),
    ("lateral_acceleration", 0.26),
    ("circular", 0.86),
    ("room_in_flights", 0.58),
    ("linear", 0.75),
    ("lateral_acceleration", 0.066),
    ("ticks_at_turn", 34.5),
    ("room_in_flights", 0.26),
    ("escape_ahead", 0.84),
    ("run", 7.5),
    ("dash_back", 0.39),
    ("wall_ahead", 1.3),
    ("lateral", 2.7),
    ("ticks_at_speed", 0.5),
    ("dash", 0.65),
    ("wall_behind", 0.12),
    ("dash_turning", -0.22),
    ("escape_ahead", 0.99),
    ("wall_behind", 0.68),
    ("room_in_flights", 0.41),
    ("run", 62.0),
    ("turn", -2.0),
    ("run", 20.0),
    ("dash_turning", -0.23),
    ("flight", 21.0),
    ("distance", 260.0),
    ("room", 70.0),
    ("wall_ahead", 0.45),
    ("wall_ahead", 0.3),
    ("ticks_since_slowing", 19.5),
    ("ticks_since_slowing", 3.5),
    ("ticks_at_speed", 18.5),
    ("flight", 20.0),
    ("slant", 0.51),
    ("ticks_since_slowing", 9.5),
    ("lateral_acceleration", -0.13),
    ("dash_to_wall", 0.18),
    ("run", 27.0),
    ("escape_ahead", 0.91),
    ("acceleration", -1.9),
    ("acceleration", -1.9),
    ("acceleration", -1.9),
    ("off_shot", 1.5),
    ("acceleration", -1.5),
)
"""Most useful first, because a small board's episodic neurons keep only the leading bytes."""


def frame_code(network: Network) -> Code:
    """The network's own code, or else as much of the built-in one as its frame holds."""
    if network.frame_bits > len(network.code or BUILT_IN_CODE):
        raise BnnbotError(f"a frame of over {len(BUILT_IN_CODE)} bits needs a code of its own")
    if unknown := {name for name, _ in network.code} - set(Features._fields):
        known = ", ".join(Features._fields)
        raise BnnbotError(f"the code has no feature {min(unknown)!r}; the features are {known}")
    return network.code or BUILT_IN_CODE[: network.frame_bits]


class Encoder:
    """Turns features into a frame, with one table look-up a feature."""

    def __init__(self, code: Code) -> None:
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
