"""Reading the stored categories."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Lower

from cbvir import preferences
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, NotFound
from cbvir.library.models import Image
from cbvir.library.scope import Scope, scope_for
from cbvir.text import fold
from search.space import Ids, Vectors
from taxonomy import merges
from taxonomy.models import Category, Link, Membership
from taxonomy.models.category import Categories

MOST_CANDIDATES = 5000


def shown_memberships() -> QuerySet[Membership]:
    return Membership.objects.filter(category__in=Category.objects.shown())


def visible(actor: User) -> Categories:
    """The proposed and approved categories that this person may know of. Every list of categories starts here."""
    shown = Category.objects.shown()
    if not actor.has(Role.CURATOR) and preferences.get("proposals") == "hidden":
        shown = shown.filter(verdict=Category.Verdict.APPROVED)
    return _within(shown, scope_for(actor))


def known(actor: User) -> Categories:
    """For curators, also those that were rejected, deleted or merged, or have faded."""
    return _within(Category.objects.all(), scope_for(actor)) if actor.has(Role.CURATOR) else visible(actor)


def _within(categories: Categories, scope: Scope) -> Categories:
    """Leaves out those whose every member is hidden, or whose last one was. A guess from the name does not count."""
    if not scope.filters:
        return categories
    permitted = Image.objects.filter(*scope.filters)
    own = Membership.objects.filter(category=OuterRef("pk")).exclude(origin=Membership.Origin.SEEDED)
    has_nothing_to_hide = Q(is_kept=True) & (Q(cover=None) | Exists(permitted.filter(pk=OuterRef("cover"))))
    has_a_member = Exists(own.filter(Exists(permitted.filter(pk=OuterRef("image")))))
    return categories.filter(has_a_member | (~Exists(own) & has_nothing_to_hide))


def category(actor: User, category_id: int) -> Category:
    if found := known(actor).filter(pk=category_id).first():
        return found
    raise NotFound(f"There is no category {category_id}.")


def called(categories: QuerySet[Category], name: str) -> Category | None:
    """Whatever the case and accents. One that was given the name comes first, then the oldest."""
    names, wanted = categories.values_list("pk", "given_name", "suggested_name"), fold(name)
    matches = [(not given, pk) for pk, given, suggested in names if fold(given or suggested) == wanted]
    return Category.objects.get(pk=min(matches)[1]) if matches else None


def in_order(categories: QuerySet[Category]) -> QuerySet[Category]:
    """Recent interest first, then by name."""
    return categories.order_by("-interest", Lower("given_name"), "pk")


def memberships_in(scope: Scope) -> QuerySet[Membership]:
    return Membership.objects.filter(Exists(scope.images().filter(pk=OuterRef("image"))))


def with_covers(categories: Iterable[Category], scope: Scope) -> list[Any]:
    """A page of categories, each with `size` and `cover_image` as this scope has them."""
    page: list[Any] = list(categories)
    ids, seen = [row.pk for row in page], memberships_in(scope)
    sizes = dict(seen.filter(category__in=ids).values_list("category").annotate(Count("pk")))
    own = seen.filter(category=OuterRef("pk")).values("image")
    cover = Coalesce(Subquery(own.filter(image=OuterRef("cover"))), Subquery(own.order_by("-confidence", "image")[:1]))
    covers = dict(Category.objects.filter(pk__in=ids).values_list("pk", cover))
    images = Image.objects.in_bulk([image for image in covers.values() if image])
    for row in page:
        row.size, row.cover_image = sizes.get(row.pk, 0), images.get(covers[row.pk])
    return page


def links(among: Collection[int] | None = None) -> list[tuple[int, int]]:
    """(parent, child), between the shown categories or some of them. A link leads past those that are left out."""
    from taxonomy.pipeline.hierarchy import bridged  # NetworkX would slow every command's start

    edges = list(Link.objects.order_by("parent", "child").values_list("parent", "child"))
    return edges if among is None else bridged(edges, set(among))


def members(of: Category, scope: Scope) -> QuerySet[Membership]:
    own = memberships_in(scope).filter(category=of).select_related("image__location")
    return own.order_by("-confidence", "image")


def unfiled(scope: Scope) -> QuerySet[Image]:
    return scope.images().exclude(Exists(shown_memberships().filter(image=OuterRef("pk"))))


def in_category(category_id: str) -> Q:
    if not (category_id.isdecimal() and Category.objects.filter(pk=int(category_id[:20])).exists()):
        raise Invalid(f"There is no category with the id {category_id!r}.")
    heir = merges.heirs().get(int(category_id), int(category_id))
    return Q(pk__in=Membership.objects.filter(category=heir).values("image"))


class StoredCrowd:
    """The learners' view of the categories: see `feedback.learners.base.Crowd`."""

    def memberships(self, ids: Ids) -> tuple[Ids, Vectors]:
        distinct, position = np.unique(ids, return_inverse=True)
        rows = shown_memberships().filter(image__in=distinct.tolist()).values_list("image", "category", "confidence")
        images, categories, confidence = np.array(list(rows), float).reshape(-1, 3).T
        found, column = np.unique(categories.astype(np.int64), return_inverse=True)
        table = np.zeros((len(distinct), len(found)), np.float32)
        table[np.searchsorted(distinct, images), column] = confidence
        return found, table[position]

    def members(self, category: int) -> Ids:
        rows = Membership.objects.filter(category=category).order_by("-confidence", "image")
        return np.array(rows.values_list("image", flat=True)[:MOST_CANDIDATES], np.int64)
