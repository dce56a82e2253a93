"""The `bnnbot` command. Only the chosen command's module is imported, so that help is instant."""

import argparse
import atexit
import gc
import logging
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from bnnbot.golden.errors import BnnbotError
from bnnbot.host import VERSION
from bnnbot.host.interrupts import interruptible
from bnnbot.host.outputs import Outputs

COMMANDS = {
    "battle": "fight a robot in classic Robocode",
    "rumble": "fight many robots, and tabulate the results",
    "replay": "aim through a recorded battle",
    "tank-royale": "join a Tank Royale battle",
    "learn": "learn to label samples, from rewards",
    "compare": "compare networks and software guns on recorded battles",
    "scorecard": "measure every learning rule, for docs/rules.md",
    "evolve": "evolve a network on recorded battles",
    "instinct": "train a network on recorded battles, for it to be born with",
    "build": "make a bitstream, and optionally flash it",
    "rebuild": "build every standard network, for the docs' table and the limits",
    "signoff": "check the netlist that is placed against the golden model",
    "boards": "list the supported boards",
    "export": "write the gateware as Verilog",
    "selftest": "check a board against the golden model",
    "serve": "offer the virtual board on a pseudo-terminal",
    "bench": "measure the speed of the chip, the link and the simulators",
}

EXTRAS = {
    "cocotb": "cocotb",
    "cocotb_tools": "cocotb",
    "dask": "dask",
    "distributed": "dask",
    "matplotlib": "plot",
    "robocode_tank_royale": "tank-royale",
}
"""The optional libraries, and the extra that installs each."""


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Read a command line. The module of the command's name supplies `configure` and `run`."""
    parser = argparse.ArgumentParser(
        prog="bnnbot", description="A binary neural network on an FPGA that learns to aim."
    )
    parser.add_argument("--version", action="version", version=f"bnnbot {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"bnnbot {name}: {summary}.")
        if name in argv[:1]:
            module = import_module(f"bnnbot.host.commands.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv, argparse.Namespace(argv=list(argv)))


def main(argv: Sequence[str] | None = None) -> None:
    """Run a command, and turn a failure that the user can act on into one line."""
    # Looking for garbage among the libraries' objects would be a third of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="bnnbot: %(message)s")
    with interruptible():
        try:
            args = parse(sys.argv[1:] if argv is None else argv)
            args.outputs = Outputs()
            with args.outputs.collecting():
                args.run(args)
        except (BnnbotError, OSError) as error:
            warnings.simplefilter("ignore")  # Or Amaranth lists every part of a half-built design.
            sys.exit(f"bnnbot: {error}")
        except ModuleNotFoundError as error:
            if not (extra := EXTRAS.get(str(error.name).partition(".")[0])):
                raise
            sys.exit(f"bnnbot: this needs an extra: pip install 'bnnbot[{extra}]'")
        except KeyboardInterrupt:
            print("bnnbot: interrupted", file=sys.stderr)
            sys.exit(128 + signal.SIGINT)
