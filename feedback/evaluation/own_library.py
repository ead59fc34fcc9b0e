"""A library for one folder, apart from the user's. Settings are per process, so it is worked on in a child."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from cbvir import environment, home
from cbvir.children import CHILD_FAILURES, Children
from cbvir.cli import set_up_django
from cbvir.errors import Conflict, Invalid, Unavailable

Result = TypeVar("Result")

# Any other variable could lead the child to the user's database, queue or files.
INHERITED = ("CBVIR_CACHE", "CBVIR_LOG_LEVEL", "CBVIR_PROVIDER")
# The child stands in for the command, which has no limits.
SECONDS, GIGABYTES = 10**9, 10**6


@contextmanager
def claimed(purpose: str, folder: Path) -> Iterator[Path]:
    """The home for `folder`, in the cache, which no other command uses meanwhile."""
    if not folder.is_dir():
        raise Invalid(f"{str(folder)!r} is not a folder.")
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    own_home = environment.folder("CBVIR_CACHE") / purpose / name
    if own_home == environment.folder("CBVIR_HOME"):
        raise Invalid(f"CBVIR_HOME is {own_home}, which this command would change. Unset it, or move that library.")
    home.create(own_home)
    try:
        lock = FileLock(own_home.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise Conflict(f"Another command is working on {own_home}. Wait for it, or stop it.") from None
    with lock:
        yield own_home


def run_in(own_home: Path, function: Callable[..., Result], *arguments: Any) -> Result:
    """Returns or raises what `function` does in a process whose library is `own_home`."""
    child = Children(1, seconds=SECONDS, gigabytes=GIGABYTES, set_up=partial(_move_in, own_home))
    try:
        return child.submit(function, *arguments).result()
    except CHILD_FAILURES as error:
        raise Unavailable(f"The work on {own_home} stopped, perhaps for want of memory: {error}") from error


def _move_in(own_home: Path) -> None:
    for name in environment.VARIABLES.keys() - INHERITED:
        os.environ.pop(name, None)
    os.environ["CBVIR_HOME"] = str(own_home)
    home.create(own_home)
    set_up_django()
    from cbvir.operations import schema  # it needs Django's set-up

    schema.upgrade()
