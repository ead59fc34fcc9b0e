"""How a set of images divides up. Each facet's values fit the filter of its name. A higher room adds to `FACETS`."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Min, QuerySet, TextField
from django.db.models import Value as Constant
from django.db.models.functions import Cast, Left, StrIndex, Substr
from more_itertools import chunked

from cbvir.accounts.models import User
from cbvir.library import paths
from cbvir.library.models import Image
from cbvir.library.remembering import remembered
from search.filters import ORIENTATIONS

MOST_VALUES = 12
CHUNK = 5000


class Value(NamedTuple):
    value: str
    label: str
    count: int  # type: ignore[assignment]


Facet = Callable[[QuerySet[Image], int, User], list[Value]]  # the images, the most values to give, and their reader


@remembered
def _tally(images: QuerySet[Image], by: Any, most: int) -> list[tuple[Any, int]]:
    rows = images.annotate(facet=by).values_list("facet").annotate(count=Count("pk"))
    return [(value, count) for value, count in rows.order_by("-count", "facet")[: most + 2] if value][:most]


def _folders(images: QuerySet[Image], most: int, reader: User) -> list[Value]:
    """At the first level at which the images part ways."""
    shared = _shared_folder(images)
    rest = Substr("location__path", len(shared) + 1)
    counts = _tally(images.filter(location__path__startswith=shared), Left(rest, StrIndex(rest, Constant("/"))), most)
    return [Value(f"/{shared}{name}", name.rstrip("/"), count) for name, count in counts]


@remembered
def _shared_folder(images: QuerySet[Image]) -> str:
    ends = images.aggregate(first=Min("location__path"), last=Max("location__path"))
    first, last = (set(paths.folders_of(end or "/")) for end in ends.values())
    return f"{max(first & last, key=len)}/".lstrip("/")


@remembered
def _keywords(images: QuerySet[Image], most: int, reader: User) -> list[Value]:
    """Read as text, since one large JSON document parses many times as fast as its rows do."""
    counts: Counter[str] = Counter()
    rows = images.values_list(Cast("keywords", TextField()), flat=True).iterator(CHUNK)
    for chunk in map(",".join, chunked(rows, CHUNK)):
        counts.update([term for own in json.loads(f"[{chunk}]") if own for term in set("|".join(own).split("|"))])
    return [Value(term, term, count) for term, count in sorted(counts.items(), key=lambda c: (-c[1], c[0]))[:most]]


def _by(expression: Any) -> Facet:
    return lambda images, most, _: [Value(str(v), str(v), count) for v, count in _tally(images, expression, most)]


@remembered
def _orientations(images: QuerySet[Image], most: int, reader: User) -> list[Value]:
    counts = images.aggregate(**{name: Count("pk", filter=shape) for name, shape in ORIENTATIONS.items()})
    return [Value(name, name, count) for name, count in Counter(counts).most_common(most) if count]


FACETS: dict[str, Facet] = {
    "folder": _folders,
    "keyword": _keywords,
    "creator": _by(F("creator")),
    "date": _by(Left("taken", 4)),
    "rating": _by(F("rating")),
    "orientation": _orientations,
}


def of(images: QuerySet[Image], reader: User) -> dict[str, list[Value]]:
    """The commonest values first."""
    return {name: facet(images, MOST_VALUES, reader) for name, facet in FACETS.items()}
