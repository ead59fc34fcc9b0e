"""Reading the stored categories."""

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, NotFound
from cbvir.library.models import Image
from cbvir.library.scope import Scope
from search.space import Ids, Vectors
from taxonomy.models import Category, Link, Membership

MOST_CANDIDATES = 5000


def shown_memberships() -> QuerySet[Membership]:
    return Membership.objects.filter(category__in=Category.objects.shown())


def category(actor: User, category_id: int) -> Category:
    """Only curators see one that was rejected or has faded."""
    categories = Category.objects.all() if actor.has(Role.CURATOR) else Category.objects.shown()
    if found := categories.filter(pk=category_id).first():
        return found
    raise NotFound(f"There is no category {category_id}.")


def with_covers(categories: QuerySet[Category], scope: Scope) -> list[Category]:
    """Recent interest first, each with `size` and `cover_image` as this scope has them."""
    visible = Membership.objects.filter(Exists(scope.images().filter(pk=OuterRef("image"))))
    sizes = dict(visible.filter(category__in=categories).values_list("category").annotate(Count("pk")))
    rows = list(categories.order_by("-interest", "pk"))
    covers = scope.images().in_bulk([row.cover_id for row in rows if row.cover_id])
    hidden = categories.filter(pk__in=[row.pk for row in rows if row.cover_id not in covers])
    surest = visible.filter(category=OuterRef("pk")).order_by("-confidence").values("image")[:1]
    stand_ins = dict(hidden.values_list("pk", Subquery(surest)))
    covers |= scope.images().in_bulk([image for image in stand_ins.values() if image])
    for row in rows:
        row.size = sizes.get(row.pk, 0)  # type: ignore[attr-defined]
        row.cover_image = covers.get(stand_ins.get(row.pk, row.cover_id))  # type: ignore[attr-defined]
    return rows


def links() -> list[tuple[int, int]]:
    """(parent, child), between shown categories."""
    shown = Category.objects.shown()
    return list(Link.objects.filter(parent__in=shown, child__in=shown).order_by("pk").values_list("parent", "child"))


def members(of: Category, scope: Scope) -> QuerySet[Membership]:
    visible = of.memberships.filter(image__in=scope.images()).select_related("image__location")
    return visible.order_by("-confidence", "image")


def unfiled(scope: Scope) -> QuerySet[Image]:
    return scope.images().exclude(Exists(shown_memberships().filter(image=OuterRef("pk"))))


def in_category(category_id: str) -> Q:
    if not (category_id.isdecimal() and Category.objects.filter(pk=int(category_id[:20])).exists()):
        raise Invalid(f"There is no category with the id {category_id!r}.")
    return Q(pk__in=Membership.objects.filter(category=int(category_id)).values("image"))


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
