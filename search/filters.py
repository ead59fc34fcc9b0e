"""Named ways to narrow a scope. A higher room adds its own to `FILTERS`."""

from collections.abc import Callable, Mapping

from django.db.models import F, Q

from cbvir.errors import Invalid
from cbvir.library.scope import Scope

ORIENTATIONS = {
    "landscape": Q(width__gt=F("height")),
    "portrait": Q(width__lt=F("height")),
    "square": Q(width=F("height")),
}


def _folder(path: str) -> Q:
    return Q(location__path__startswith=path.replace("\\", "/").strip("/") + "/")


def _orientation(name: str) -> Q:
    if name.lower() not in ORIENTATIONS:
        raise Invalid(f"The orientation must be one of: {', '.join(ORIENTATIONS)}.")
    return ORIENTATIONS[name.lower()]


FILTERS: dict[str, Callable[[str], Q]] = {"folder": _folder, "orientation": _orientation}


def apply(scope: Scope, filters: Mapping[str, str]) -> Scope:
    for name, value in filters.items():
        if name not in FILTERS:
            raise Invalid(f"There is no filter {name!r}. There are: {', '.join(FILTERS)}.")
        if value:
            scope = scope.narrowed(FILTERS[name](value))
    return scope
