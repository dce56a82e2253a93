"""Winner-take-all over the aim neurons, and the noise that makes it explore."""

from bnnbot.golden.state import Array


def winner(scores: Array) -> int:
    """The first neuron with the highest score."""
    return int(scores.argmax())


def jitter(scores: Array, bits: int, draws: Array) -> Array:
    """Add `bits` random bits to each score."""
    noisy: Array = scores + (draws & (1 << bits) - 1)
    return noisy
