"""Where each image stands in a category: confirmed, predicted, no or unsure, and on whose word."""

from collections import Counter, defaultdict
from collections.abc import Container
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from cbvir.library.scope import Scope
from feedback.models import Mark
from taxonomy import anchors, merges
from taxonomy.models import Backing, Category, Membership, Pin, Poll, Ruling
from taxonomy.pipeline import searches


class Standing(NamedTuple):
    image: int
    state: str  # confirmed or predicted for a member; otherwise no or unsure
    source: str  # seeded, predicted, voted, imported or curator
    confidence: float | None  # that it belongs; None where people's marks are all there is to go by
    is_inherited: bool = False


def judged(among: Container[int]) -> dict[Category, list[str]]:
    """Those that have marks or removals, each with the labels that mean it, which the functions below can take."""
    tables = (Backing.objects, Pin.objects, Poll.objects, Ruling.objects.filter(belongs=False))
    heirs, labels = merges.heirs(), _labels()
    ids = {heirs.get(pk, pk) for table in tables for pk in table.values_list("category", flat=True).distinct()}
    categories = (category for category in Category.objects.order_by("pk") if category.pk in among)
    return {category: labels[category.pk] for category in categories if category.pk in ids or labels[category.pk]}


def _labels() -> dict[int, list[str]]:
    """By category. A session with one of its labels is about it, even where it is too slight to back it."""
    labels, anchor_of = defaultdict(list), anchors.Names()
    if used := list(searches.by_people().filter(pin=None, poll=None).exclude(label="").values_list("label").distinct()):
        owners, heirs = dict(Category.objects.exclude(anchor="").values_list("anchor", "pk")), merges.heirs()
        for (label,) in used:
            if owner := owners.get(anchor_of(label)):
                labels[heirs.get(owner, owner)].append(label)
    return labels


def marks_on(category: Category, labels: list[str] | None = None) -> QuerySet[Mark]:
    """The answers that count towards it, or towards a category that was merged into it."""
    family = merges.family(category.pk)
    behind = Q(label__in=_labels()[category.pk] if labels is None else labels, pin=None, poll=None)
    for model in (Backing, Pin, Poll):
        behind |= Q(pk__in=model.objects.filter(category__in=family).values("session"))
    return Mark.objects.filter(session__in=searches.by_people().filter(behind)).exclude(value=Mark.Value.SEEN)


def of(category: Category, scope: Scope, labels: list[str] | None = None, *, only: int | None = None) -> list[Standing]:
    """Ascending by image. Unsure is not no: a no needs a curator, or more no's than yeses."""
    in_scope = Q(Exists(scope.images().filter(pk=OuterRef("image")))) & (Q(image=only) if only else Q())
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for image, value, count in (
        marks_on(category, labels).filter(in_scope).values_list("image", "value").annotate(Count("pk"))
    ):
        counts[image][value] = count
    found = {i: Standing(i, "no" if own["no"] > own["yes"] else "unsure", "voted", None) for i, own in counts.items()}
    for image in category.rulings.filter(in_scope, belongs=False).values_list("image", flat=True):
        found[image] = Standing(image, "no", "curator", 0.0)
    kinds = {origin: Membership(origin=origin) for origin in Membership.Origin.values}
    words = {origin: (kind.state, kind.source) for origin, kind in kinds.items()}
    own = category.memberships.filter(in_scope)
    for image, origin, confidence, is_inherited in own.values_list("image", "origin", "confidence", "is_inherited"):
        found[image] = Standing(image, *words[origin], confidence, is_inherited)
    return [found[image] for image in sorted(found)]
