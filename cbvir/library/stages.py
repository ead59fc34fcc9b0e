"""The steps from a file to a searchable image. Each has pending rows of its own."""

import threading
from typing import Protocol


class Stage(Protocol):
    @property
    def title(self) -> str:
        """For progress, such as "Making thumbnails"."""

    def pending(self) -> int:
        """How many rows wait, those that another process has claimed included and paused ones left out."""

    def step(self) -> int:
        """Claims and finishes one batch, and returns its size. Raises `Unavailable` while it cannot work."""


def drain(stage: Stage) -> None:
    """Works until nothing is left to claim. One caller at a time does so in each process; the others return."""
    lock = _draining.setdefault(stage.title, threading.Lock())
    if lock.acquire(blocking=False):
        try:
            while stage.step():
                pass
        finally:
            lock.release()


_draining: dict[str, threading.Lock] = {}
