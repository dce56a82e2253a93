"""Finding and running the programs that turn gateware into bitstreams and simulators."""

import os
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bnnbot.golden.errors import BnnbotError

_ADVICE = {
    "verilator": "install Verilator 5 (Debian: apt install verilator)",
    "g++": "install it (Debian: apt install g++)",
    "openFPGALoader": "install it (Debian: apt install openfpgaloader)",
    "icesprog": "build it from the iCESugar repository, or copy the bitstream to the iCELink drive",
}
_ERROR_MARKS = ("ERROR", "%Error", "error:")
"""These only choose the line to quote from a tool that has failed."""


def find_tool(name: str) -> str:
    """The path of a program, looking beside this Python first, where pip puts YoWASP's."""
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if path := shutil.which(name, path=folders):
        return path
    raise BnnbotError(f"{name} was not found: {_ADVICE.get(name, 'install it')}")


def run_tool(
    command: Sequence[str],
    folder: Path,
    env: Mapping[str, str] | None = None,
    watch: Callable[[str], None] | None = None,
) -> str:
    """Run a program in `folder` and return what it printed. None of its children outlives this.

    YoWASP's tools cannot see every folder by its absolute path, so give them relative ones.
    `watch` sees each line as it comes, and may raise to stop the program.
    """
    with subprocess.Popen(
        [find_tool(command[0]), *command[1:]],
        cwd=folder,
        env=os.environ | dict(env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        lines = []
        try:
            for line in process.stdout or ():
                lines.append(line)
                if watch:
                    watch(line)
            process.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        errors = [line for line in lines if any(mark in line for mark in _ERROR_MARKS)]
        said = [*errors, *reversed(lines), f"exit status {process.returncode}"]
        cause = next(filter(str.strip, said))
        raise BnnbotError(f"{command[command[0] == 'sh']} failed: {cause.strip()}")
    return "".join(lines)
