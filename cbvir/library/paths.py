"""Paths within a source: text with forward slashes, where the source itself is ""."""

from collections.abc import Iterator

from django.db.models import Q
from django.db.models.functions import Left
from django.db.models.lookups import Exact

from cbvir.text import fold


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


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return fold(name.rpartition(".")[0] or name)[:100]
