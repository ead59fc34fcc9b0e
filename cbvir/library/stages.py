"""The steps from a file to a searchable image. Each has pending rows of its own."""

import threading
from typing import Protocol

from django.conf import settings
from django.utils.module_loading import import_string


class Stage(Protocol):
    @property
    def title(self) -> str:
        """For progress, such as "Making thumbnails"."""

    def pending(self) -> int:
        """How many rows wait, those that another process has claimed included and paused ones left out."""

    def step(self) -> int:
        """Claims and finishes one batch, and returns its size. Raises `Unavailable` while it cannot work."""

    def notice(self) -> str:
        """Why it is held up, as a sentence for the page. Mostly empty."""


def in_order() -> list[Stage]:
    return [import_string(name) for name in settings.INGEST_STAGES]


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
