"""The options that put a chip behind a gun, shared by every command that plays a battle."""

import argparse
import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bnnbot.boards.catalog import find_board
from bnnbot.boards.virtual import VirtualBoard, compiled_board
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.rules import model_class
from bnnbot.golden.state import checked
from bnnbot.host.brain import Brain, load_brain, save_brain
from bnnbot.host.chip import Chip, connect
from bnnbot.host.commands.network_options import (
    add_json_option,
    add_network_options,
    chosen_network,
)
from bnnbot.host.files import require_writable
from bnnbot.host.game.scene import Arena, Scene, Shot
from bnnbot.host.guns.chip import ChipGun

log = logging.getLogger(__name__)


def add_device_options(parser: argparse.ArgumentParser, default: str = "model") -> None:
    """Add the network's options, `--device`, `--seed` and `--json`."""
    add_network_options(parser)
    parser.add_argument(
        "--device",
        default=default,
        help="model (numpy), sim (the virtual board), auto (find the board), a serial port "
        "or a pyserial URL (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="for all that is random (default: 0)")
    add_json_option(parser)


def add_chip_options(parser: argparse.ArgumentParser) -> None:
    """Add the device's options, and those that save, load, verify and dump."""
    add_device_options(parser)
    parser.add_argument("--load", type=Path, metavar="BRAIN.npz", help="start from a saved brain")
    parser.add_argument(
        "--save", type=Path, metavar="BRAIN.npz", help="save the brain at the end, or on Ctrl-C"
    )
    parser.add_argument(
        "--verify", action="store_true", help="stop at the first difference from the golden model"
    )
    parser.add_argument(
        "--vcd", type=Path, metavar="FILE.vcd", help="dump waveforms (needs --device sim)"
    )
    parser.add_argument(
        "--vcd-ticks",
        type=_ticks,
        default=range(50, 52),
        metavar="FIRST:END",
        help="the ticks to dump, counting from 0 and stopping before END (default: 50:52)",
    )


@contextmanager
def open_gun(args: argparse.Namespace, arena: Arena, watch: bool = False) -> Iterator[ChipGun]:
    """The chip's gun as the options describe it. To `watch`, `gun.chip.model` shadows the chip."""
    for path in filter(None, (args.save, args.vcd)):
        require_writable(path)
    brain = load_brain(args.load) if args.load else None
    network, state = chosen_network(args, brain and brain.network), None
    if brain:
        brain.require_network(network)
        rates = {name: value for name, value in args.set if name in network.rates}
        state = brain.state | checked(model_class(network).regions(network).values(), rates)

    device = args.device
    if args.vcd:
        if device != "sim":
            raise BnnbotError("--vcd needs --device sim")
        board = find_board(args.board)
        library = compiled_board(network, board, waveforms=True)
        device = VirtualBoard(library, board.bit_cycles, board.clock_mhz)

    with connect(network, device, args.board, args.seed, state) as chip, ExitStack() as stack:
        if watch or args.verify:
            chip.shadow(verify=args.verify)
        gun = _CommandGun(chip, arena, args, device if args.vcd else None)
        if brain and brain.gun:
            gun.recall(brain.gun)
        if args.save:
            stack.enter_context(gun.saving(args.save))
        yield gun
        if args.verify:
            chip.verify_state()
        if args.vcd and chip.ticks <= args.vcd_ticks.start:
            raise BnnbotError(f"--vcd-ticks starts after the run, which had {chip.ticks} ticks")


class _CommandGun(ChipGun):
    """A gun that turns waveforms on and off, and that Ctrl-C never catches halfway into a tick."""

    def __init__(
        self, chip: Chip, arena: Arena, args: argparse.Namespace, dumping: VirtualBoard | None
    ) -> None:
        super().__init__(chip, arena)
        self._chip, self._args, self._dumping = chip, args, dumping
        self._aiming, self._interrupted = threading.Lock(), False

    def aim(self, scene: Scene, shot: Shot) -> float:
        if self._dumping and self._chip.ticks == self._args.vcd_ticks.start:
            self._dumping.dump(self._args.vcd)
        with self._aiming:
            angle = super().aim(scene, shot)
        if self._dumping and self._chip.ticks == self._args.vcd_ticks.stop:
            self._dumping.exchange(b"", settle=True)
            self._dumping.dump(None)
        if self._interrupted:
            raise KeyboardInterrupt
        return angle

    @contextmanager
    def saving(self, path: Path) -> Iterator[None]:
        """Save the brain however the block ends, if the chip has learned anything."""
        handlers = {n: signal.signal(n, self._interrupt) for n in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if self._chip.ticks:
                with self._aiming:
                    save_brain(
                        path, Brain(self._chip.network, self._chip.keepsake(), self.memory())
                    )
                log.warning("saved the brain in %s", path)

    def _interrupt(self, *_: object) -> None:
        if self._interrupted or not self._aiming.locked():
            raise KeyboardInterrupt
        self._interrupted = True


def _ticks(text: str) -> range:
    first, _, end = text.partition(":")
    if not (first.isdecimal() and end.isdecimal() and int(first) < int(end)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range of ticks like 100:110")
    return range(int(first), int(end))
