"""Celery's worker and timer as threads. `serve` runs both beside the site, and production gives each a process."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from celery import beat
from django.conf import settings

from cbvir import environment
from cbvir.celery import app, send
from cbvir.errors import Invalid, Unavailable

# More than the kinds of long task, each of which runs once at a time, so that none waits behind another.
WORKER_THREADS = 16


def require_broker(command: str) -> None:
    if not environment.value("REDIS_URL"):
        raise Invalid(f"`cbvir {command}` needs REDIS_URL. Without Redis, `cbvir serve` runs everything.")


def start_worker(queues: Sequence[str]) -> threading.Thread:
    """Its pool is threads, since tasks start child processes of their own, which Celery's forked ones may not."""
    app.loader.import_default_modules()
    worker = app.WorkController(
        pool_cls="threads",
        concurrency=WORKER_THREADS,
        queues=list(queues),
        # Workers share only the database, and need no word from each other.
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    _sweep()
    return _started(threading.Thread(target=worker.start, name="worker", daemon=True))


def start_timer() -> threading.Thread:
    timer = beat.Service(app, scheduler_cls=beat.Scheduler, max_interval=1)
    return _started(threading.Thread(target=timer.start, name="timer", daemon=True))


def wait_for(thread: threading.Thread) -> None:
    with until_stopped():
        while thread.is_alive():
            thread.join(1)
        raise Unavailable(f"The {thread.name} stopped.")


@contextlib.contextmanager
def until_stopped() -> Iterator[None]:
    """Running tasks are not waited for: their work is pending rows, which the next start takes up."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    try:
        yield
    except KeyboardInterrupt:
        pass
    except Unavailable as reason:
        status = 1
        sys.stderr.write(f"{reason}\n")
    sys.stderr.flush()
    os._exit(status)


def _sweep() -> None:
    for entry in settings.CELERY_BEAT_SCHEDULE.values():
        send(entry["task"], entry["args"], **entry["options"])


def _started(thread: threading.Thread) -> threading.Thread:
    thread.start()
    return thread
