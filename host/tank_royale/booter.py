"""The folder from which Tank Royale's booter starts the bot."""

import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

NAME = "BNNBot"
VERSION = "1.0"
AUTHORS = ["The BNNBot project"]
DESCRIPTION = "Aims with a binary neural network that learns on an FPGA during the battle."


def install(bots: Path, options: Sequence[str]) -> Path:
    """Write the bot's folder under `bots`. It runs this Python, with these command-line options."""
    folder = bots / NAME
    folder.mkdir(parents=True, exist_ok=True)
    info = {"name": NAME, "version": VERSION, "authors": AUTHORS, "description": DESCRIPTION}
    (folder / f"{NAME}.json").write_text(json.dumps(info, indent=2) + "\n")
    command = [sys.executable, "-c", "from bnnbot.host.cli import main; main()", "tank-royale"]
    script = folder / f"{NAME}.sh"
    script.write_text(f"#!/bin/sh\nexec {shlex.join([*command, *options])}\n")
    script.chmod(0o755)
    return folder
