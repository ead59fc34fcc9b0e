"""Reading the stored categories."""

import functools
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Lower

from cbvir import preferences
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, NotFound
from cbvir.library import remembering
from cbvir.library.models import Image
from cbvir.library.scope import Scope, scope_for
from cbvir.text import fold, fold_name
from search.facets import Value
from search.space import Ids, Vectors
from taxonomy import merges
from taxonomy.models import Category, Link, Membership
from taxonomy.models.category import Categories
from taxonomy.models.derived import DOUBTFUL

MOST_CANDIDATES = 5000
SELECTIONS = {
    "confirmed": Q(origin__gte=Membership.Origin.VOTED),
    "predicted": Q(origin__lt=Membership.Origin.VOTED),
    "doubtful": Q(confidence__lt=DOUBTFUL, is_inherited=False),
}


def _of(categories: Categories) -> Exists:
    """For memberships. Given `category__in`, SQLite would look each image up once for every category."""
    return Exists(categories.filter(pk=OuterRef("category")))


def visible(actor: User) -> Categories:
    """The proposed and approved categories that this person may know of. Every list of categories starts here."""
    return _within(_published_to(actor), scope_for(actor))


def _published_to(actor: User) -> Categories:
    """Whatever their members."""
    if actor.has(Role.CURATOR) or preferences.get("proposals") == "shown":
        return Category.objects.shown()
    return Category.objects.filter(verdict=Category.Verdict.APPROVED)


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
    raise NotFound("There is no category {category_id}.", category_id=category_id)


def called(categories: QuerySet[Category], name: str) -> Category | None:
    """By `fold_name`. One that was given the name comes first, then the oldest."""
    rows, wanted = categories.values_list("pk", "given_name", "suggested_name"), fold_name(name)
    matches = [(not given, pk) for pk, given, suggested in rows if fold_name(given or suggested) == wanted]
    return Category.objects.get(pk=min(matches)[1]) if matches else None


def in_order(categories: QuerySet[Category]) -> QuerySet[Category]:
    """Recent interest first, then by name."""
    return categories.order_by("-interest", Lower("given_name"), "pk")


def matching(categories: QuerySet[Category], text: str) -> list[Category]:
    """Those with the text in their name or a synonym, in order."""
    wanted, ordered = fold(text), in_order(categories).defer("description")
    return [one for one in ordered if any(wanted in fold(name) for name in (one.name, *one.synonyms))]


def names(actor: User) -> dict[int, str]:
    """Of the visible categories, alphabetically."""
    categories = visible(actor).only("given_name", "suggested_name")
    return {one.pk: one.name for one in sorted(categories, key=lambda one: fold(one.name))}


def memberships_in(scope: Scope) -> QuerySet[Membership]:
    return Membership.objects.filter(Exists(scope.images().filter(pk=OuterRef("image"))))


def with_covers(categories: Iterable[Category], scope: Scope) -> list[Any]:
    """A page of categories, each with `size` and `cover_image` as this scope has them."""
    page: list[Any] = list(categories)
    ids, seen = [row.pk for row in page], memberships_in(scope)
    sizes = dict(
        remembering.listed(seen.filter(category__among=set(ids)).values_list("category").annotate(Count("pk")))
    )
    covers = dict(Category.objects.filter(pk__in=ids).values_list("pk", _cover_among(seen)))
    images = Image.objects.in_bulk([image for image in covers.values() if image])
    for row in page:
        row.size, row.cover_image = sizes.get(row.pk, 0), images.get(covers[row.pk])
    return page


def _cover_among(seen: QuerySet[Membership]) -> Coalesce:
    """The stored cover. If that is hidden or is a child's too, a sure member, and failing that the surest."""
    own = seen.filter(category=OuterRef("pk")).values("image")
    fresh = own.exclude(Exists(Link.objects.filter(parent=OuterRef("category"), child__cover=OuterRef("image"))))
    choices = (
        fresh.filter(image=OuterRef("cover")),
        fresh.filter(confidence__gte=DOUBTFUL).order_by("image"),
        own.order_by("-confidence", "image"),
    )
    return Coalesce(*(Subquery(choice[:1]) for choice in choices))


def links(among: Collection[int] | None = None) -> list[tuple[int, int]]:
    """(parent, child), between the shown categories or some of them. A link leads past those that are left out."""
    from taxonomy.pipeline.hierarchy import bridged  # NetworkX would slow every command's start

    edges = list(Link.objects.order_by("parent", "child").values_list("parent", "child"))
    return edges if among is None else bridged(edges, set(among))


def members(of: Category, scope: Scope, which: str = "") -> QuerySet[Membership]:
    """Surest first: all of them, or one of `SELECTIONS`."""
    if which and which not in SELECTIONS:
        raise Invalid("Members can be narrowed to: {names}.", names=", ".join(SELECTIONS))
    own = memberships_in(scope).filter(SELECTIONS.get(which, Q()), category=of).select_related("image__location")
    return own.order_by("-confidence", "image")


def filing(actor: User) -> QuerySet[Membership]:
    """For a subquery on a scope's images: places in the visible categories. A guess from a name files nothing."""
    own = Membership.objects.exclude(origin=Membership.Origin.SEEDED)
    # Each image is one that the person may see, so its categories have nothing to hide.
    unpublished = Category.objects.exclude(pk__in=_published_to(actor)).values_list("pk", flat=True)
    return own.exclude(category__among=set(unpublished))  # as numbers, so that a count of these can be remembered


def unfiled(actor: User) -> QuerySet[Image]:
    return scope_for(actor).listed().images().exclude(Exists(filing(actor).filter(image=OuterRef("pk"))))


def in_category(id_or_name: str, reader: User) -> Q:
    """The search filter. A category that is hidden from the reader is like one that never was.

    An unknown id matches nothing and is no error, so that a search outlives the category that it was narrowed to.
    """
    number, categories = int(id_or_name[:18]) if id_or_name.isdecimal() else None, visible(reader)
    found = (
        list(categories.filter(pk=merges.heirs().get(number, number)).values_list("pk", flat=True)) if number else []
    )
    if not found:
        rows, wanted = categories.values_list("pk", "given_name", "suggested_name", "synonyms"), fold_name(id_or_name)
        found = [pk for pk, given, suggested, rest in rows if wanted in map(fold_name, [given or suggested, *rest])]
    if not found and number is None:
        raise Invalid("There is no category {id_or_name!r}.", id_or_name=id_or_name)
    return Q(pk__in=Membership.objects.filter(category__in=found).values("image"))


def among(images: QuerySet[Image], most: int, reader: User) -> list[Value]:
    """The search facet: the categories that hold most of these images, which the reader may see."""
    own = Membership.objects.exclude(origin=Membership.Origin.SEEDED).filter(image__in=images.values("pk"))
    counts = remembering.listed(own.values_list("category").annotate(count=Count("pk")).order_by("-count", "category"))
    published = set(_published_to(reader).values_list("pk", flat=True))
    counts = [(pk, count) for pk, count in counts if pk in published][:most]
    categories = Category.objects.in_bulk([pk for pk, _ in counts])
    return [Value(str(pk), categories[pk].name, count) for pk, count in counts]


def published_among(ids: Collection[int], reader: User) -> set[int]:
    """For categories that hold an image which the reader may see."""
    return set(_published_to(reader).filter(pk__in=ids).values_list("pk", flat=True))


@functools.cache
def _taught() -> QuerySet[Membership]:
    """Every round of every search narrows it, so it is built once. Never run it as it is."""
    return Membership.objects.filter(_of(Category.objects.shown())).exclude(origin=Membership.Origin.SEEDED)


class StoredCrowd:
    """The learners' view of the categories: see `feedback.learners.base.Crowd`."""

    def memberships(self, ids: Ids) -> tuple[Ids, Vectors]:
        distinct, position = np.unique(ids, return_inverse=True)
        rows = _taught().filter(image__among=distinct).values_list("image", "category", "confidence")
        images, categories, confidence = np.array(list(rows), float).reshape(-1, 3).T
        found, column = np.unique(categories.astype(np.int64), return_inverse=True)
        table = np.zeros((len(distinct), len(found)), np.float32)
        table[np.searchsorted(distinct, images), column] = confidence
        return found, table[position]

    def members(self, category: int) -> Ids:
        rows = _taught().filter(category=category).order_by("-confidence", "image")
        return np.array(rows.values_list("image", flat=True)[:MOST_CANDIDATES], np.int64)
