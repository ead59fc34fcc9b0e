"""Lets work that nobody is waiting for give way to requests. It is no slower while there are none."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

NICENESS = 10  # a tenth of a core that others want, which still meets the time limits on children


def give_way() -> None:
    """For a child process, before it starts any thread."""
    if sys.platform == "win32":
        import psutil  # every command and decoder imports this module

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)


def giving_way(compute: Callable[..., Result], *arguments: Any) -> Result:
    """In this process. Only on Linux has each thread its own priority, which it passes on and cannot raise again."""
    with ThreadPoolExecutor(1, initializer=give_way if sys.platform == "linux" else None) as thread:
        return thread.submit(compute, *arguments).result()
