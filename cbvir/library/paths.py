"""Paths within a source: text with forward slashes, where the source itself is ""."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from django.db.models import Q
from django.db.models.functions import Left
from django.db.models.lookups import Exact

from cbvir.text import fold, tidy

LONGEST_SEGMENT = 120


def folders_of(path: str) -> Iterator[str]:
    """From the nearest to the source itself."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def joined(*parts: str) -> str:
    return "/".join(part for part in parts if part)


def below(folder: str, field: str = "path") -> Q:
    """Unlike `startswith` on SQLite, this tells `Trips` from `trips`."""
    return Q(Exact(Left(field, len(folder) + 1), f"{folder}/")) if folder else Q()


def segment(name: str) -> str:
    """Any text as the name of one folder or file. A long one loses its middle."""
    name = tidy("".join("-" if c in "/\\" else c if c.isprintable() else " " for c in name))
    if len(name) > LONGEST_SEGMENT:
        name = f"{name[: LONGEST_SEGMENT - 21]}…{name[-20:]}"
    return name if name.strip(".") else "untitled"


class Namer:
    """Hands out each path once, and numbers the repeats: `a.jpg`, `a (2).jpg`."""

    def __init__(self, is_taken: Callable[[str], bool]) -> None:
        self._is_taken = is_taken
        self._given: set[str] = set()
        self._last: dict[str, int] = {}

    def free(self, wanted: str) -> str:
        path, suffix = wanted, PurePosixPath(wanted).suffix
        while path in self._given or self._is_taken(path):
            self._last[wanted] = self._last.get(wanted, 1) + 1
            path = f"{wanted.removesuffix(suffix)} ({self._last[wanted]}){suffix}"
        self._given.add(path)
        return path


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return fold(name.rpartition(".")[0] or name)[:100]
