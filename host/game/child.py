"""A child process that talks over pipes and does not outlive its use."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple


class Child(NamedTuple):
    """The ends of its standard input and output."""

    input: IO[bytes]
    output: IO[bytes]

    def send(self, message: bytes) -> None:
        """Write to the child at once."""
        self.input.write(message)
        self.input.flush()


@contextmanager
def child(
    command: Sequence[str], folder: Path | None = None, log: IO[str] | None = None, **env: str
) -> Iterator[Child]:
    """Run a command for the length of the block, out of the reach of the terminal's Ctrl-C."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=pipe,
        stdout=pipe,
        stderr=log,
        env=os.environ | env,
        start_new_session=True,
    ) as process:
        assert process.stdin and process.stdout
        try:
            yield Child(process.stdin, process.stdout)
        finally:
            process.kill()
            process.wait()
            with suppress(BrokenPipeError):
                process.stdin.close()
