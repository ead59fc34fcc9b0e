"""Child processes with limits on time and memory, so that a crash or a long loop cannot take the site down."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from cbvir import priority

Result = TypeVar("Result")

# What a future raises when its child died or was stopped, as against an error of the function that it ran.
CHILD_FAILURES = (ProcessExpired, TimeoutError, MemoryError)


class Children:
    """Started on first use. A child that dies or overruns fails its own call only, and is replaced."""

    def __init__(
        self,
        count: int,
        *,
        seconds: float,
        gigabytes: float,
        set_up: Callable[[], None] | None = None,
        urgent: bool = True,
    ) -> None:
        self._seconds = seconds
        spawn: Any = multiprocessing.get_context("spawn")  # pebble's type for it fits only POSIX's pipes
        arguments = [int(gigabytes * 2**30), set_up, urgent]
        self._pool = ProcessPool(count, initializer=_start, initargs=arguments, context=spawn)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._pool.schedule(function, args=list(arguments), timeout=self._seconds)

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()


def _start(memory: int, set_up: Callable[[], None] | None, urgent: bool) -> None:
    if not urgent:
        priority.give_way()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if set_up:
        set_up()
    if sys.platform == "linux":  # the only system that enforces this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
