import subprocess
from contextlib import contextmanager

import hypothesis
import pytest
from battle_tools import BNNBOT

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def serving():
    """Starts `bnnbot serve`, and gives the path of its pseudo-terminal."""

    @contextmanager
    def serve(*options):
        command = [*BNNBOT, "serve", *map(str, options)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield server.stdout.readline().strip()
            finally:
                server.terminate()

    return serve
