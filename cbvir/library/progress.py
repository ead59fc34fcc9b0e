"""How far indexing has come, for the terminal and the page. It watches the database, so any process may do the work."""

import threading
import time
from collections import deque
from dataclasses import dataclass

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from cbvir.library import disk, stages
from cbvir.library.ingest.decoding import DECODING
from cbvir.library.ingest.describing import DESCRIBING
from cbvir.library.ingest.scanning import SCANNING

WINDOW_SECONDS = 60
SHORTEST_WINDOW = 2


@dataclass(frozen=True)
class Progress:
    title: str = ""  # of the first stage with work; empty when there is none
    left: int = 0
    rate: float = 0
    bytes_needed: int = 0
    bytes_free: int = 0

    def __bool__(self) -> bool:
        return bool(self.title)

    @property
    def details(self) -> list[str]:
        details = [_("{count:,} to go").format(count=self.left)] if self.left else []
        if self.left and self.rate:
            details += [
                _("{rate:,.1f} a second").format(rate=self.rate),
                _("{time} left").format(time=duration(self.left / self.rate)),
            ]
        if self.bytes_needed:
            needed, free = filesizeformat(self.bytes_needed), filesizeformat(self.bytes_free)
            details.append(_("needs about {needed} of {free} free").format(needed=needed, free=free))
        return details

    def __str__(self) -> str:
        return " · ".join([_(self.title), *self.details])


class Meter:
    """The rate is that at which images left the last stage in the past minute."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readings: deque[tuple[float, int]] = deque()

    def read(self) -> Progress:
        pending = {stage.title: stage.pending() for stage in stages.in_order()}
        left = sum(pending.values()) - pending[SCANNING.title]
        return Progress(
            title=next((title for title, count in pending.items() if count), ""),
            left=left,
            rate=self.rate(time.monotonic(), left),
            bytes_needed=(pending[DESCRIBING.title] + pending[DECODING.title]) * disk.BYTES_PER_IMAGE,
            bytes_free=disk.free(),
        )

    def rate(self, now: float, left: int) -> float:
        with self._lock:
            readings = self._readings
            readings.append((now, left))
            while readings[0][0] < now - WINDOW_SECONDS or readings[0][1] < left:  # too old, or before more work came
                readings.popleft()
            then, before = readings[0]
        return (before - left) / (now - then) if now - then >= SHORTEST_WINDOW else 0


def duration(seconds: float) -> str:
    if seconds < 55:
        return _("under a minute")
    minutes = round(seconds / 60)
    if minutes < 90:
        return _("about {minutes} min").format(minutes=minutes)
    return _("about {hours} h {minutes} min").format(hours=minutes // 60, minutes=minutes % 60)


def notices() -> list[str]:
    return [notice for stage in stages.in_order() if (notice := stage.notice())]
