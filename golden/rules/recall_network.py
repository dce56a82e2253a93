"""The settings that `recall` adds to a network: its episodic layer and its instinct."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.instinct import stamp
from bnnbot.golden.network import LOADED, SIDE_KEY_BITS, Network, Room

SPAN_STEP = 8
"""The ring and the fast expert's span are multiples of this many neurons."""

MOST_VOTES = 65535

_LONGEST_STRIDE = 4
_LAYERS_KBIT, _SHARED_LAYERS_KBIT = 432, 312
"""What the other layers take of memories of their own, and of a shared one."""
_BLOCK_WORDS = 2048
_SIDE_NEURONS = 512
_LEAST_FITTED = 768
"""What fits 32 blocks of 4 kbit, beside the tables and layers too small for an instinct."""
_MOST_FITTED = 24576
"""More neurons would leave the 85F too few blocks to count their votes in."""


@dataclass(frozen=True)
class RecallNetwork(Network):
    """A network with an episodic layer."""

    LIMITS: ClassVar[Mapping[str, tuple[int, int]]] = {
        **Network.LIMITS,
        "episodes": (SPAN_STEP, 65535),
        "horizon": (0, 1 << 24),
    }

    rule: str = "recall"
    episodes: int = 4096
    """Neurons in the episodic layer."""
    key_bytes: int = 9
    """Leading bytes of a frame that an episodic neuron stores."""
    horizon: int = 0
    """Landings that the ring should span. A smaller ring passes over some that are not salient."""
    attention: bool = False
    """Whether each bit of the key has a weight that learns, or all count alike."""
    fixed_hidden: bool = False
    """Whether the chip lacks the reverse signal, so that its hidden synapses stay as loaded."""
    slow_kernel: tuple[float, ...] = field(default=(1.35, 1024.0, 3072.0, 3072.0), metadata=LOADED)
    """The distance that halves a vote, then the full vote of a plain landing, a miss and a hit."""
    fast_kernel: tuple[float, ...] = field(default=(1.9, 0.0, 65535.0, 0.0), metadata=LOADED)
    """The same for the second vote that the fast expert gives the newest episodic neurons."""
    instinct: str = field(default="", repr=False, metadata=LOADED)
    """What the layers know at power-on. A network drops one that was learned for another."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.instinct and not self.instinct.startswith(stamp(self)):
            object.__setattr__(self, "instinct", "")
        if not 1 <= self.key_bytes <= self.frame_bytes:
            raise BnnbotError(f"key_bytes is {self.key_bytes}, outside 1 to {self.frame_bytes}")
        if not self.ordered:
            raise BnnbotError("recall remembers where aims land, so its outputs must be ordered")
        if self.episodes % SPAN_STEP:
            raise BnnbotError(f"episodes must be a multiple of {SPAN_STEP}")
        for name in ("slow_kernel", "fast_kernel"):
            kernel = getattr(self, name)
            if len(kernel) != 4 or kernel[0] <= 0 or not all(0 <= n <= MOST_VOTES for n in kernel):
                raise BnnbotError(f"{name} is a distance above 0, then 3 votes up to {MOST_VOTES}")

    @property
    def stride(self) -> int:
        """Of the landings that are not salient, one in this many recruits a neuron."""
        return min(1 << (self.horizon // self.episodes).bit_length(), _LONGEST_STRIDE)

    def fitted(self, room: Room) -> Self:
        """With a ring that fills what the other layers leave. A neuron is a key and one byte.

        The iCE40s, whose memory is small or shared, have no logic to spare for the other parts.
        """
        network, large = self, room.kbit > _LAYERS_KBIT and not room.shared_word_bits
        if large:
            key_bytes = 8
            episodes = 1024 * (room.kbit - _LAYERS_KBIT) // (8 * key_bytes + 8)
            episodes -= episodes % _BLOCK_WORDS
        elif room.shared_word_bits:
            key_bytes = room.shared_word_bits // 8 - 1
            episodes = 1024 * (room.kbit - _SHARED_LAYERS_KBIT) // room.shared_word_bits
        else:
            key_bytes, episodes = 7, 0
            network = replace(self, hidden=(16,), hidden_bits=1, learned_wiring=False, wiring=())
        return replace(
            network,
            episodes=min(max(episodes, _LEAST_FITTED), _MOST_FITTED),
            key_bytes=min(key_bytes, self.frame_bytes),
            side_neurons=_SIDE_NEURONS if large and self.frame_columns > SIDE_KEY_BITS else 0,
            attention=large,
            fixed_hidden=not large,
        )
