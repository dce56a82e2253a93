"""A gun on a thread of its own, so that a late aim costs a shot and never the turn."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from bnnbot.host.game.scene import Gun, Scene, Shot

MOST_BEHIND = 8
"""Scenes that may wait for the gun. It misses any more, as if the radar had."""


class PunctualGun:
    """Shows the gun its scenes in order, but waits only so long for each aim."""

    def __init__(self, gun: Gun, thread: ThreadPoolExecutor) -> None:
        self._gun = gun
        self._thread = thread
        self._waiting: deque[Future[float]] = deque()

    def aim(self, scene: Scene, shot: Shot, seconds: float) -> float | None:
        """The aim, or None if it takes more than `seconds`. A late failure is still raised."""
        while self._waiting and self._waiting[0].done():
            self._waiting.popleft().result()
        if len(self._waiting) < MOST_BEHIND:
            self._waiting.append(self._thread.submit(self._gun.aim, scene, shot))
            with suppress(TimeoutError):
                return self._waiting[-1].result(seconds)
        return None
