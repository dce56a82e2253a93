"""The driver: one chip, on any device."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from bnnbot.boards.catalog import DEFAULT_BOARD, BoardLike, find_board
from bnnbot.golden.model import RuleModel
from bnnbot.golden.network import Network
from bnnbot.golden.rules import model_class
from bnnbot.golden.script import Script
from bnnbot.golden.state import Array, State, checked
from bnnbot.golden.tick import Tick
from bnnbot.host.link.devices import open_port
from bnnbot.host.link.direct import DirectChip
from bnnbot.host.link.ports import Port, SerialPort
from bnnbot.host.link.remote import RemoteChip
from bnnbot.host.networks import load_network
from bnnbot.host.outputs import RefusedError


class Driver:
    """The chip at the end of `port`, or with no port the golden model, loaded with `state`.

    A chip that `recovers` is restored after a reset or an unplugging, and loses nothing.
    """

    def __init__(
        self, network: Network, port: Port | None, state: State, *, recovers: bool = False
    ) -> None:
        self.network, self.port = network, port
        self.model: RuleModel | None = None
        """The golden model that shadows the chip, once `shadow` is called."""
        self._verifies = False
        self._regions = model_class(network).regions(network).values()
        start = checked(self._regions, state)
        self._chip = (
            RemoteChip(network, port, start, recovers=recovers)
            if port
            else DirectChip(network, start)
        )
        self._untouched: State | None = start
        self.link = self._chip.link

    @property
    def ticks(self) -> int:
        """How many it has taken since it was opened."""
        return self._chip.ticks

    @property
    def restorations(self) -> int:
        """How often the chip has been lost and restored."""
        return self._chip.restorations

    def tick(self, tick: Tick) -> int:
        """Aim at the frame, then learn from the landings. Return the aim bin."""
        aim = self._chip.tick(tick)
        if self.model and (expected := self.model.tick(tick)) != aim and self._verifies:
            raise self._mismatch(1, aim, expected)
        return aim

    def run(self, script: Script, aims: Array) -> None:
        """Take every tick of `script`, and fill the end of `aims`."""
        self._chip.run(script, aims)
        if self.model:
            self.model.run(script, expected := aims.copy())
            if self._verifies and len(wrong := np.flatnonzero(aims != expected)):
                at = wrong[0]
                raise self._mismatch(len(aims) - at, aims[at], expected[at])

    def consult(self, key: int) -> Array:
        """The side memory's votes for each of its answers to a key of 64 bits."""
        self.tick(Tick.aside(key))
        return self.read_state(["side_votes"])["side_votes"]

    def teach(self, key: int, answer: int) -> None:
        """Make the side memory answer `key`, and keys like it, with `answer`."""
        self.tick(Tick.aside(key, answer))

    def read_state(self, names: Sequence[str] | None = None) -> State:
        """Every weight, threshold, latch and register, or only the regions that hold `names`."""
        return self._chip.read(names)

    def salvage_state(self) -> State:
        """The state for saving: the chip's or, if the chip is gone, the model's account of it."""
        return self._chip.salvage()

    def write_state(self, values: Mapping[str, ArrayLike]) -> None:
        """Replace the named arrays and registers, such as `{"readout_learns": 0}`."""
        changes = checked(self._regions, values)
        self._chip.write(changes)
        self._untouched = None
        if self.model:
            self.model = model_class(self.network)(self.network, self.model.state | changes)

    def shadow(self, *, verify: bool) -> None:
        """Run the golden model beside the chip and, to `verify`, stop at the first other aim."""
        state = self._untouched if self._untouched and not self.ticks else self.read_state()
        self.model, self._verifies = model_class(self.network)(self.network, state), verify

    def verify_state(self) -> None:
        """Compare all state with the shadowing model's."""
        assert self.model, "call `shadow` first"
        state = self.read_state()
        for name, expected in self.model.state.items():
            if differences := np.count_nonzero(state[name] != expected):
                raise RefusedError(
                    f"the chip's {name} differs from the model's in {differences} places"
                )

    def _mismatch(self, age: int, aim: int, expected: int) -> RefusedError:
        tick = self.ticks - age
        return RefusedError(f"on tick {tick} the chip aimed {aim} and the model {expected}")


@contextmanager
def connect(
    network: Network | str | Path = "recall",
    device: str | Port = "model",
    board: BoardLike = DEFAULT_BOARD,
    seed: int = 0,
    state: State | None = None,
) -> Iterator[Driver]:
    """Open a chip and load it with `state`, or else with the power-on state that `seed` gives.

    `network` may be a name or a file. `device` is `model`, `sim`, `auto`, a serial port, a pyserial
    URL or an open `Port`, which is closed at the end. On every device, `board` must have room.
    """
    if not isinstance(network, Network):
        network = load_network(network, board)
    (board := find_board(board)).require_room(network)
    model, start = model_class(network), state or {}
    if any(region.fields.keys() - start for region in model.regions(network).values()):
        start = model.power_on(network, seed) | start
    if device == "model":
        yield Driver(network, None, start)
        return
    port = open_port(device, network, board) if isinstance(device, str) else device
    with closing(port):
        yield Driver(network, port, start, recovers=isinstance(port, SerialPort))
