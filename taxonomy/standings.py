"""Where each image stands in a category: confirmed, predicted, no or unsure, and on whose word."""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from cbvir.library.scope import Scope
from feedback.models import Mark
from taxonomy import merges, queries
from taxonomy.models import Backing, Category, Membership, Pin, Poll
from taxonomy.pipeline import searches


class Standing(NamedTuple):
    image: int
    state: str  # confirmed or predicted for a member; otherwise no or unsure
    source: str  # seeded, predicted, voted, imported or curator
    confidence: float | None  # that it belongs; None where people's marks are all there is to go by
    is_inherited: bool = False


def marks_on(category: Category) -> QuerySet[Mark]:
    """The answers that count towards it, or towards a category that was merged into it."""
    family = merges.family(category.pk)
    behind = Q()
    for model in (Backing, Pin, Poll):
        behind |= Q(pk__in=model.objects.filter(category__in=family).values("session"))
    return Mark.objects.filter(session__in=searches.counted().filter(behind)).exclude(value=Mark.Value.SEEN)


def of(category: Category, scope: Scope) -> list[Standing]:
    """Ascending by image. Unsure is not no: a no needs a curator, or more no's than yeses."""
    in_scope = Exists(scope.images().filter(pk=OuterRef("image")))
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for image, value, count in marks_on(category).filter(in_scope).values_list("image", "value").annotate(Count("pk")):
        counts[image][value] = count
    found = {i: Standing(i, "no" if own["no"] > own["yes"] else "unsure", "voted", None) for i, own in counts.items()}
    for image in category.rulings.filter(in_scope, belongs=False).values_list("image", flat=True):
        found[image] = Standing(image, "no", "curator", 0.0)
    kinds = {origin: Membership(origin=origin) for origin in Membership.Origin.values}
    words = {origin: (kind.state, kind.source) for origin, kind in kinds.items()}
    own = queries.memberships_in(scope).filter(category=category)
    for image, origin, confidence, is_inherited in own.values_list("image", "origin", "confidence", "is_inherited"):
        found[image] = Standing(image, *words[origin], confidence, is_inherited)
    return [found[image] for image in sorted(found)]
