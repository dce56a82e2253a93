"""The options that put a chip behind a gun, shared by every command that plays a battle."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bnnbot.golden.rules import DEFAULT_NETWORK
from bnnbot.host.brain import Brain, load_brain
from bnnbot.host.chip import connect
from bnnbot.host.commands.command_gun import CommandGun
from bnnbot.host.commands.file_checks import check_files
from bnnbot.host.commands.network_options import (
    add_json_option,
    add_network_options,
    chosen_network,
)
from bnnbot.host.commands.waveforms import Dump
from bnnbot.host.game.scene import Arena
from bnnbot.host.networks import to_fields
from bnnbot.host.resuming import resumed
from bnnbot.host.settings import unrepeated

log = logging.getLogger(__name__)


def add_device_options(
    parser: argparse.ArgumentParser, default: str = "model", network: str = DEFAULT_NETWORK
) -> None:
    """Add the network's options, `--device`, `--seed` and `--json`."""
    add_network_options(parser, network)
    parser.add_argument(
        "--device",
        default=default,
        help="model (the golden model), sim (the virtual board), sim-exact (its Verilog), auto "
        "(find the board), a serial port or a pyserial URL (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="for all that is random (default: 0)")
    add_json_option(parser)


def add_chip_options(parser: argparse.ArgumentParser, network: str = DEFAULT_NETWORK) -> None:
    """Add the device's options, and those that save, load and verify."""
    add_device_options(parser, network=network)
    parser.add_argument("--load", type=Path, metavar="BRAIN.npz", help="start from a saved brain")
    parser.add_argument(
        "--save", type=Path, metavar="BRAIN.npz", help="save the brain at the end, or on Ctrl-C"
    )
    parser.add_argument(
        "--verify", action="store_true", help="stop at the first difference from the golden model"
    )
    parser.set_defaults(vcd=None)


def chosen_brain(args: argparse.Namespace) -> Brain:
    """The brain that `--load` names, with what `--set` changes."""
    if not args.network:
        return resumed(load_brain(args.load), unrepeated(args.set))
    named = chosen_network(args)  # First, since it may be the file of the brain's rule.
    (saved := load_brain(args.load)).require_network(named)
    brain = resumed(saved, unrepeated(args.set))
    ours, theirs = to_fields(brain.network), to_fields(named)
    if kept := [name for name in theirs if ours[name] != theirs[name]]:
        log.warning("the brain keeps its own %s: only --set changes a brain", ", ".join(kept))
    return brain


@contextmanager
def open_gun(args: argparse.Namespace, arena: Arena, watch: bool = False) -> Iterator[CommandGun]:
    """The chip's gun as the options describe it. To `watch`, `gun.chip.model` shadows the chip."""
    check_files(args, {})
    network, state, memory = chosen_brain(args) if args.load else (chosen_network(args), None, None)
    dump = Dump(args, network) if args.vcd else None
    device = dump.board if dump else args.device
    with connect(network, device, args.board, args.seed, state) as chip, ExitStack() as stack:
        if watch or args.verify:
            chip.shadow(verify=args.verify)
        gun = CommandGun(chip, arena, args, dump)
        if memory is not None:
            gun.recall(memory)
        stack.enter_context(gun.saver.saving())
        if dump:
            stack.enter_context(dump.recording(args.outputs))
        yield gun
        if args.verify:
            chip.verify_state()
