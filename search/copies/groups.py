"""Reading the duplicates, as one person may see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, Count, Exists, F, Min, OuterRef, Q, QuerySet, Subquery, Window
from django.db.models.functions import Coalesce, RowNumber

from cbvir.errors import Invalid
from cbvir.library.models import Image
from cbvir.library.scope import Scope
from search.copies import stacks
from search.models import Kinship, Ruling
from search.space import Ids

KINDS = {"copies": Q(pictures=1), "near": Q(pictures__gt=1)}
MOST_SHOWN = 100  # of one group. A ruling names its images, so the rest come up after it.


@dataclass(frozen=True)
class Group:
    kind: str
    size: int
    images: list[Image]  # the best to keep first

    def as_json(self) -> dict[str, Any]:
        files = [
            {"id": i.pk, "path": i.path, "source": i.location.source.name, "width": i.width, "height": i.height}
            | {"format": i.format, "size": i.size}
            for i in self.images
        ]
        return {"kind": self.kind, "size": self.size, "images": files}


def hidden_in(scope: Scope) -> Q:
    """A duplicate comes back for whoever cannot see the image that was kept, or when that goes missing."""
    if not (kept := Ruling.objects.filter(kind=Ruling.Kind.KEPT)).exists():
        return Q()
    rulings = kept.filter(Exists(scope.images().filter(pk=OuterRef("kept"))))
    return Q(pk__in=Ruling.images.through.objects.filter(ruling__in=rulings).values("image"))


def once_each(scope: Scope, everything: Scope) -> Scope:
    """What `Stacks` does to arrays, for a scope too large to list."""
    scope = scope.narrowed(~hidden_in(everything))
    merit = OuterRef("kinship__merit")
    better = Q(kinship__merit__gt=merit) | Q(kinship__merit=merit, pk__lt=OuterRef("pk"))
    return scope.narrowed(Q(~Exists(scope.images().filter(better, kinship__stack=OuterRef("kinship__stack")))))


def open_groups(scope: Scope, kind: str = "") -> QuerySet[Any]:
    """Those that no ruling has settled, as rows for `described`. A new file opens a dismissed group again."""
    if kind and kind not in KINDS:
        raise Invalid("The kind must be one of: {names}.", names=", ".join(KINDS))
    dismissals = Ruling.objects.filter(images=OuterRef("image")).exclude(kind=Ruling.Kind.KEPT).order_by("-pk")
    rows = _members(scope).values("group")
    counted = rows.annotate(
        answers=_different(Subquery(dismissals.values("pk")[:1])),
        pictures=_different(F("stack")),
        size=Count("pk"),
        first=Min("image"),
    )
    return counted.filter(KINDS.get(kind, Q()), answers__gt=1).order_by("first")


def described(rows: Sequence[dict[str, Any]], scope: Scope) -> list[Group]:
    best_first = ["-merit", "image"]
    members = _members(scope).filter(group__in=[row["group"] for row in rows])
    members = members.annotate(place=Window(RowNumber(), F("group"), best_first)).filter(place__lte=MOST_SHOWN)
    images: dict[int | None, list[Image]] = {row["group"]: [] for row in rows}
    for member in members.select_related("image__location__source").order_by("place"):
        images[member.group].append(member.image)
    return [Group("copies" if row["pictures"] == 1 else "near", row["size"], images[row["group"]]) for row in rows]


def copies_of(ids: Sequence[int], scope: Scope) -> dict[int, list[Image]]:
    """The other files of each image's stack, hidden ones included, the best first."""
    known, wanted = stacks.current(), np.array(ids, np.int64)
    others: dict[int, Ids] = {
        image: known.images[(known.stacks == stack) & (known.images != image)]
        for image, stack, place in zip(ids, known.of(wanted), known.places(wanted), strict=True)
        if place >= 0
    }
    if not others:
        return {}
    found = scope.images().select_related("location").in_bulk([i for row in others.values() for i in row.tolist()])
    return {image: [found[i] for i in row.tolist() if i in found] for image, row in others.items()}


def rulings(scope: Scope) -> QuerySet[Ruling]:
    """The latest first. One that names an image outside the scope is left out whole."""
    unseen = Image.objects.exclude(Q(*scope.filters)) if scope.filters else Image.objects.none()
    return Ruling.objects.exclude(images__in=unseen).exclude(kept__in=unseen).order_by("-pk")


def _members(scope: Scope) -> QuerySet[Kinship]:
    listed = scope.listed().images()
    return Kinship.objects.filter(Exists(listed.filter(pk=OuterRef("image"))), group__isnull=False)


def _different(number: Any) -> Count:
    """An image without a number is one of its own kind."""
    return Count(Coalesce(number, -F("image_id"), output_field=BigIntegerField()), distinct=True)
