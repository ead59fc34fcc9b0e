"""Named ways to narrow a scope, which are also the search box's fields. A higher room adds its own to `FILTERS`."""

import difflib
import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from django.db.models import F, FloatField, Q
from django.db.models.functions import Cast, Coalesce, Greatest
from django.db.models.lookups import GreaterThanOrEqual, LessThan

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from cbvir.library.listing import NARROWERS
from cbvir.library.scope import Scope
from cbvir.text import one_line, words_of

ORIENTATIONS = {
    "landscape": Q(width__gt=F("height")),
    "portrait": Q(width__lt=F("height")),
    "square": Q(width=F("height")),
}
LONGEST_VALUE = 4096
NAMED_SIZES = {"small": "<1mp", "medium": "1..7mp", "large": ">=8mp"}
SIZE_UNITS = {
    "px": Greatest("width", "height"),
    "mp": Cast("width", FloatField()) * F("height") / 1e6,
    "kb": F("size") / 2.0**10,
    "mb": F("size") / 2.0**20,
}

# Where a value starts and where the next one does: the year 2020 runs up to 2021, and 2 MB up to 3.
Span = Callable[[str], tuple[Any, Any]]


def _compared(quantity: Any, value: str, span: Span) -> Q:
    """`value` is one value, a range `a..b` with either end left open, or follows <, <=, > or >=."""
    sign, text = value[: len(value) - len(value.lstrip("<>="))], value.lstrip("<>=")
    if sign in ("", "="):
        first, last = text.split("..") if ".." in text else (text, text)
        start, end = span(first)[0] if first or not last else None, span(last)[1] if last else None
    else:
        low, high = span(text)
        start, end = {">": (high, None), ">=": (low, None), "<": (None, low), "<=": (None, high)}[sign]
    limits = [(GreaterThanOrEqual, start), (LessThan, end)]
    return Q(*(lookup(quantity, limit) for lookup, limit in limits if limit is not None))


def _period(text: str) -> tuple[str, str]:
    if not re.fullmatch(r"\d{4}(-\d\d){0,2}", text, re.ASCII):
        raise ValueError(text)
    year, month, day = (*map(int, text.split("-")), 1, 1)[:3]
    date(year, month, day)
    # Both are spelt in full, so that they sort with `taken` under any collation.
    return text + "0000-00-00T00:00:00"[len(text) :], text + "9999-99-99T99:99:99"[len(text) :]


def _stars(text: str) -> tuple[int, int]:
    if not -1 <= (stars := int(text)) <= 5:
        raise ValueError(text)
    return stars, stars + 1


def _amount(text: str) -> tuple[float, float]:
    if not re.fullmatch(r"\d{1,9}(\.\d{1,3})?", text, re.ASCII):
        raise ValueError(text)
    return float(text), float(text) + 10 ** -len(text.partition(".")[2])


def _size(value: str) -> Q:
    value = NAMED_SIZES.get(value.lower(), value.lower())
    if sides := re.fullmatch(r"(\d{1,9})x(\d{1,9})", value, re.ASCII):
        return Q(width=int(sides[1]), height=int(sides[2]))
    (unit,) = {unit for unit in SIZE_UNITS if unit in value} or {"px"}
    return _compared(SIZE_UNITS[unit], value.replace(unit, ""), _amount)


def _folder(path: str) -> Q:
    """At any depth, unless it starts with a slash."""
    path = path.replace("\\", "/")
    name = path.strip("/") + "/"
    at_top = Q(location__path__istartswith=name.lstrip("/"))
    return at_top if path.startswith("/") else at_top | Q(location__path__icontains=f"/{name}")


def _keyword(value: str) -> Q:
    return Q(words__holds=[f" keyword:{'_'.join(words_of(term))} " for term in value.split("|")[:10]])


def _creator(value: str) -> Q:
    return Q(words__holds=[f" creator:{word} " for word in words_of(value)[:10] or [""]])


# Each takes a value and its reader.
FILTERS: dict[str, Callable[[str, User], Q]] = {
    "folder": lambda value, _: _folder(value),
    "keyword": lambda value, _: _keyword(value),
    "creator": lambda value, _: _creator(value),
    "date": lambda value, _: _compared(F("taken"), value, _period) & ~Q(taken=""),
    "rating": lambda value, _: _compared(Coalesce("rating", 0), value, _stars),
    "orientation": lambda value, _: ORIENTATIONS[value.lower()],
    "size": lambda value, _: _size(value),
}
EXAMPLES = {
    "date": "2021, 2021-06-30, 1990..1999 or >=2021-06",
    "rating": "5, >=3 or 1..3, with 0 for none and -1 for rejected",
    "orientation": "landscape, portrait or square",
    "size": ">=2000px, >12mp, <500kb, 1..5mb, 1920x1080, small, medium or large",
}


def condition(name: str, value: str, reader: User) -> Q:
    if name not in FILTERS:
        close = difflib.get_close_matches(name, FILTERS, 1)
        advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(FILTERS)}."
        raise Invalid("There is no filter {name!r}. {advice}", name=name, advice=advice)
    try:
        return FILTERS[name](value, reader)
    except (ValueError, KeyError) as error:
        raise Invalid(
            "{value!r} is no {name}. Write it like {example}.",
            value=value,
            name=name,
            example=EXAMPLES.get(name, "its name"),
        ) from error


def in_address(query: Mapping[str, Any], reader: User) -> dict[str, Q]:
    """The filters that the main grid's address names."""
    given = {name: one_line(query.get(name, ""), name, LONGEST_VALUE, required=False) for name in FILTERS}
    return {name: condition(name, query[name], reader) for name, value in given.items() if value}


def apply(scope: Scope, filters: Mapping[str, str]) -> Scope:
    for name, value in filters.items():
        scope = scope.narrowed(condition(name, value, scope.reader))
    return scope


NARROWERS.append(in_address)
