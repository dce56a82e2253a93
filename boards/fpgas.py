"""The memory of each FPGA, and how wide the gateware is made on it."""

from dataclasses import dataclass, field

from bnnbot.golden.network import Room
from bnnbot.hdl.fabric import Fabric


@dataclass(frozen=True)
class Fpga:
    """A device's block RAMs, and the fabric that suits it."""

    blocks: int
    block_kbit: int
    block_width: int
    """Bits that one block can give on each cycle."""
    fabric: Fabric = field(default_factory=Fabric)

    @property
    def memory_kbit(self) -> int:
        """All of its memory."""
        return self.blocks * self.block_kbit + self._shared_kbit

    @property
    def bandwidth(self) -> int:
        """Bits that all of its memories together can give on each cycle."""
        return self.blocks * self.block_width + self.room.shared_word_bits

    @property
    def room(self) -> Room:
        """Its memory for synapses."""
        if self.fabric.shared_words:
            return Room(self._shared_kbit, self.fabric.word_bits)
        return Room(self.memory_kbit)

    @property
    def _shared_kbit(self) -> int:
        return self.fabric.shared_words * self.fabric.word_bits // 1024


_ICE40_8K = Fpga(32, 4, 16, Fabric(word_bits=16, graded_lanes=2, banks=1))
_ECP5 = {
    "12F": Fpga(32, 18, 36, Fabric(word_bits=64, graded_lanes=8, banks=2)),
    "25F": Fpga(56, 18, 36, Fabric(word_bits=64, graded_lanes=8, banks=4)),
    "45F": Fpga(108, 18, 36, Fabric(word_bits=64, graded_lanes=8, banks=10)),
    "85F": Fpga(208, 18, 36, Fabric(720, 64, banks=48, abreast=4, chains=4, ring_blocks=164)),
}

FPGAS = {
    "iCE40UP5K": Fpga(30, 4, 16, Fabric(word_bits=64, graded_lanes=4, banks=1, shared_words=16384)),
    "iCE40HX8K": _ICE40_8K,
    "iCE40LP8K": _ICE40_8K,
    **{f"LFE5{kind}-{size}": fpga for kind in ("U", "UM", "UM5G") for size, fpga in _ECP5.items()},
}
"""By the `device` of an Amaranth platform. Each has the memory that its data sheet gives it."""
