"""Tank Royale's angles are degrees, 0 east, anticlockwise. Ours are radians, 0 north, clockwise."""

import math


def heading(direction: float) -> float:
    """One of their directions as one of ours."""
    return math.radians(90 - direction) % math.tau


def turn_rate(turn: float) -> float:
    """One of our turns as one of theirs."""
    return -math.degrees(turn)
