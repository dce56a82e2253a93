"""The five software guns in a second process, so that the comparison costs a replay no time."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from bnnbot.golden.errors import BnnbotError
from bnnbot.host.game.child import Child, child
from bnnbot.host.game.physics import Floats
from bnnbot.host.game.scoring import SCORED_EVERY
from bnnbot.host.game.trace import Trace
from bnnbot.host.guns.software import TARGETING, Battery


class Rivals:
    """Each `show` of the next piece of a battle is followed by one call of `aims`."""

    def __init__(self, worker: Child) -> None:
        self._worker = worker

    def show(self, piece: Trace) -> None:
        """Start the guns on a piece."""
        with suppress(BrokenPipeError):
            self._worker.send(pickle.dumps(piece))

    def aims(self) -> Floats:
        """Wait for their aims: a line for each gun of `TARGETING`, filled on the scored rows."""
        try:
            return np.asarray(pickle.load(self._worker.output))
        except (EOFError, pickle.UnpicklingError):
            raise BnnbotError("the process that runs the software guns has stopped") from None


@contextmanager
def rivals() -> Iterator[Rivals]:
    """Start the process, with one core for its linear algebra."""
    with child([sys.executable, "-P", "-m", __name__], OPENBLAS_NUM_THREADS="1") as worker:
        yield Rivals(worker)


def scored_aims(battery: Battery, piece: Trace) -> Floats:
    """Let the guns learn from every row, and aim on those that are scored."""
    aims = np.zeros((len(battery.methods), len(piece)))
    for row, (scene, shot) in enumerate(piece.turns()):
        if (piece.start + row) % SCORED_EVERY:
            battery.watch(scene, shot)
        else:
            aims[:, row] = battery.aim(scene, shot)
    return aims


def _serve() -> None:
    battery = None
    with suppress(EOFError, BrokenPipeError), open(sys.stdout.fileno(), "wb") as output:  # noqa: PTH123
        while True:
            piece = pickle.load(sys.stdin.buffer)
            battery = battery or Battery(list(TARGETING), piece.arena)
            pickle.dump(scored_aims(battery, piece), output)
            output.flush()


if __name__ == "__main__":
    _serve()
