"""Indexing in a command's own process, whether or not a server works on the same library."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection
from rich.console import Console
from rich.text import Text

from cbvir.commands import say
from cbvir.errors import Unavailable
from cbvir.library import stages
from cbvir.library.ingest.fetching import FETCHING
from cbvir.library.progress import Meter
from cbvir.library.signals import ingest_finished
from cbvir.library.stages import Stage

POLL_SECONDS = 0.1
LOG_EVERY_SECONDS = 10


def finish_indexing() -> None:
    """Runs every stage to its end. If one is `Unavailable`, that is raised once the others have finished."""
    refusals: dict[str, Unavailable] = {}
    with _progress_shown() as show:
        _Run(refusals, show).finish()
    if FETCHING.title not in refusals:
        FETCHING.step()  # clears the spool
    if rest := FETCHING.notice():
        say(rest)
    ingest_finished.send(None)
    for refusal in refusals.values():
        raise refusal


class _Run:
    """Each stage with work gets a thread, so that embedding goes on beside decoding."""

    def __init__(self, refusals: dict[str, Unavailable], show: Callable[[], None]) -> None:
        self.refusals, self.show = refusals, show
        self.running: set[str] = set()
        self.ended: queue.SimpleQueue[tuple[str, Exception | None]] = queue.SimpleQueue()

    def finish(self) -> None:
        quiet_rounds = 0
        while quiet_rounds < 2:  # another process can hand work back to a stage that was just found idle
            idle = [stage for stage in stages.in_order() if stage.title not in {*self.running, *self.refusals}]
            for stage in idle:
                if stage.pending():
                    self._start(stage)
            quiet_rounds = 0 if self.running else quiet_rounds + 1
            if self.running:
                time.sleep(0 if connection.in_atomic_block else POLL_SECONDS)
                self._collect()
                self.show()

    def _start(self, stage: Stage) -> None:
        self.running.add(stage.title)
        if connection.in_atomic_block:  # another thread would not see this transaction's rows
            self._drain(stage)
        else:
            threading.Thread(target=self._drain_and_close, args=[stage], daemon=True).start()

    def _drain_and_close(self, stage: Stage) -> None:
        self._drain(stage)
        connection.close()

    def _drain(self, stage: Stage) -> None:
        try:
            stages.drain(stage)
            self.ended.put((stage.title, None))
        except Exception as error:
            self.ended.put((stage.title, error))

    def _collect(self) -> None:
        while not self.ended.empty():
            title, error = self.ended.get()
            self.running.remove(title)
            if isinstance(error, Unavailable):
                self.refusals[title] = error
            elif error:
                raise error


@contextmanager
def _progress_shown() -> Iterator[Callable[[], None]]:
    """One line that is rewritten on a terminal, and a line now and then in a log."""
    console, meter = Console(stderr=True), Meter()
    interval = 1 if console.is_terminal else LOG_EVERY_SECONDS
    due = time.monotonic() + 1

    def show() -> None:
        nonlocal due
        if time.monotonic() >= due and (progress := meter.read()):
            due = time.monotonic() + interval
            if console.is_terminal:
                status.update(Text(str(progress)))
            else:
                say(str(progress))

    with console.status("") as status:
        yield show


def printable(name: str) -> str:
    """A file name may hold line ends, or a terminal's escape codes."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)
