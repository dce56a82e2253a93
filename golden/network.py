"""The one parameter object from which the model, the gateware and the driver are all made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from bnnbot.golden.errors import BnnbotError

LONGEST_STDP_WINDOW = 4
"""Ticks for which a spike can stay in a trace."""

_LIMITS = {
    "frame_bits": (1, 256),
    "frames": (1, 32),
    "aims": (2, 64),
    "tags": (8, 128),
    "hidden_bits": (1, 16),
    "readout_bits": (8, 16),
    "episodes": (0, 65535),
    "key_bytes": (0, 32),
}
_MOST_NEURONS = 1024
_LOADED = {"loaded": True}


@dataclass(frozen=True)
class Network:
    """A network's shape, which a bitstream fixes, and its settings, which the host loads."""

    rule: str = "rstdp"
    """The learning rule: the name of a module in `bnnbot.golden.rules`."""
    frame_bits: int = 69
    """Input bits that arrive on each tick."""
    frames: int = 10
    """Frames in the window that the first layer sees."""
    hidden: tuple[int, ...] = (128,)
    """Neurons in each hidden layer."""
    aims: int = 64
    """Output neurons, one for each aim bin."""
    tags: int = 128
    """Ticks for which activity stays latched, waiting for its wave. A power of two."""
    hidden_bits: int = 1
    """Width of a hidden synapse's saturating counter, whose sign is the weight."""
    readout_bits: int = 12
    """Width of a readout synapse's saturating counter."""
    binary_readout: bool = False
    """Whether the readout counts its counters' signs rather than adding the counters."""
    strict_reward: bool = False
    """Whether a wave gives one unsigned reward rather than one for each aim neuron."""
    episodes: int = 0
    """Neurons in the episodic layer."""
    key_bytes: int = 0
    """Leading bytes of a frame that an episodic neuron stores."""

    dense: bool = field(default=False, metadata=_LOADED)
    """Whether every input reaches every hidden neuron, rather than a few recent ones."""
    rates: Mapping[str, int] = field(default_factory=dict, metadata=_LOADED)
    """Registers to set to other values than the rule's defaults."""
    wiring: tuple[int, ...] = field(default=(), metadata=_LOADED)
    """A gene for each first-layer neuron, which decides its synapses. Empty: the seed decides."""
    slow_kernel: tuple[float, ...] = field(default=(1.35, 1024.0, 3072.0, 3072.0), metadata=_LOADED)
    """The distance that halves a vote, then the full vote of a virtual wave, a miss and a hit."""
    fast_kernel: tuple[float, ...] = field(default=(1.9, 0.0, 65535.0, 0.0), metadata=_LOADED)
    """The same for the second vote that the fast expert gives the newest episodic neurons."""
    code: tuple[tuple[str, float], ...] = field(default=(), metadata=_LOADED)
    """The feature and threshold behind each frame bit, for the gun. The chip never sees it."""

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise BnnbotError(f"{name} is {getattr(self, name)}, outside {least} to {most}")
        if not self.hidden or not all(2 <= size <= _MOST_NEURONS for size in self.hidden):
            raise BnnbotError(f"hidden must list layers of 2 to {_MOST_NEURONS} neurons")
        if self.tags.bit_count() != 1 or self.oldest < 0:
            raise BnnbotError(f"tags must be a power of two, at least {self.tags - self.oldest}")
        if self.wiring and len(self.wiring) != self.hidden[0]:
            raise BnnbotError(f"wiring has {len(self.wiring)} genes for {self.hidden[0]} neurons")
        if self.code and len(self.code) != self.frame_bits:
            raise BnnbotError(f"code has {len(self.code)} entries for {self.frame_bits} frame bits")

    def __str__(self) -> str:
        sizes = (self.frame_bits * self.frames, *self.hidden, self.aims)
        return f"{self.rule} {'-'.join(map(str, sizes))}"

    @cached_property
    def frame_bytes(self) -> int:
        """Bytes that a frame takes on the wire."""
        return -(-self.frame_bits // 8)

    @cached_property
    def frame_columns(self) -> int:
        """A frame's width on the chip: whole bytes, of which the spare bits are never wired."""
        return 8 * self.frame_bytes

    @property
    def inputs(self) -> int:
        """The window's width on the chip."""
        return self.frames * self.frame_columns

    @cached_property
    def oldest(self) -> int:
        """The greatest age at which a wave's window and traces are still whole."""
        return self.tags - self.frames - LONGEST_STDP_WINDOW + 1

    @property
    def shape(self) -> dict[str, Any]:
        """The parameters that take a new bitstream to change."""
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.metadata}
