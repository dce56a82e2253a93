"""What BNNBot needs to know of a development board."""

from dataclasses import dataclass, replace

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network
from bnnbot.golden.rules import model_class
from bnnbot.hdl.fabric import Fabric


@dataclass(frozen=True)
class Board:
    """A board, and how the gateware is fitted to it."""

    name: str
    platform: str
    """Its class in amaranth-boards, as `module:Class`."""
    programmer: tuple[str, ...]
    """The command that flashes it, less the bitstream's path."""
    clock_mhz: float
    baud: int
    memory_kbit: int
    bandwidth: int
    """Bits that all of its memories together can give on each cycle."""
    fabric: Fabric
    episodes: int
    """Episodic neurons, in the memory that the default network's layers leave."""
    key_bytes: int

    @property
    def bit_cycles(self) -> int:
        """Clock cycles in one bit on the UART."""
        return round(self.clock_mhz * 1e6 / self.baud)

    def filled(self, network: Network) -> Network:
        """`network`, with its episodic layer, if it has one, sized to fill this board."""
        if not network.episodes:
            return network
        key_bytes = min(self.key_bytes, network.frame_bytes)
        return replace(network, episodes=self.episodes, key_bytes=key_bytes)

    def require_room(self, network: Network) -> None:
        """Refuse a network whose state alone is more than the board's memory."""
        regions = model_class(network).regions(network).values()
        needed = -(-sum(region.size for region in regions) // 1024)
        if needed > self.memory_kbit:
            raise BnnbotError(
                f"{network} needs {needed} kbit of memory, and {self.name} has {self.memory_kbit}"
            )
