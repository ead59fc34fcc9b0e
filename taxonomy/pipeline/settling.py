"""Brings links and memberships into line with what was found and what was decided.

Decisions and the worker both end here, under one lock and with the decisions as they are then. So a decision shows at
once, and an update that began before it cannot undo it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import networkx as nx
import numpy as np
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from cbvir import revisions
from search.space import NO_IDS, Ids, chunks
from taxonomy import members, merges, rows
from taxonomy.members import Members
from taxonomy.models import TAXONOMY_REVISION, Backing, Category, CrowdLink, Link, MemberSet, Membership, Placement
from taxonomy.pipeline import hierarchy, memberships

# By category, the images whose membership may have changed; None for any of them.
Touched = dict[int, Ids | None]

# Of one transaction of the worker, so that other writers are not kept waiting.
MOST_IMAGES = 20_000
MOST_CATEGORIES = 100


def lock() -> None:
    """Until the transaction ends. Take it before reading what is to be changed."""
    revisions.advance(TAXONOMY_REVISION)


def touch(touched: Touched, category: int, images: Ids | None) -> None:
    so_far = touched.get(category, NO_IDS)
    touched[category] = None if so_far is None or images is None else np.union1d(so_far, images)


def children_of(category: int) -> dict[int, bool]:
    return dict(Link.objects.filter(parent=category).values_list("child", "is_decided"))


def wished_links() -> list[hierarchy.Edge]:
    shown = set(Category.objects.shown().values_list("pk", flat=True))
    return hierarchy.wishes(CrowdLink.objects.values_list("parent", "child"), shown, merges.heirs())


def relink(so_far: Touched | None = None) -> Touched:
    """Returns what is to be settled: what the parents gain or lose by it, and `so_far`."""
    placed = set(Category.objects.filter(is_placed=True).values_list("pk", flat=True))
    wished = [(parent, child) for parent, child in wished_links() if child not in placed]
    wanted = set(hierarchy.arrange(Placement.objects.values_list("parent", "child"), wished).items())
    links = {
        ((p, c), decided): pk for pk, p, c, decided in Link.objects.values_list("pk", "parent", "child", "is_decided")
    }
    for batch in rows.batches(links[link] for link in links.keys() - wanted):
        Link.objects.filter(pk__in=batch).delete()
    Link.objects.bulk_create(Link(parent_id=p, child_id=c, is_decided=d) for (p, c), d in sorted(wanted - set(links)))

    moved = defaultdict(list)
    for (parent, child), _ in wanted ^ set(links):
        moved[parent].append(child)
    held = defaultdict(list)
    for batch in rows.batches({child for own in moved.values() for child in own}):
        for child, image in Membership.objects.filter(category__in=batch).values_list("category", "image"):
            held[child].append(image)
    touched = dict(so_far or {})
    for parent, own in moved.items():
        touch(touched, parent, np.array([image for child in own for image in held[child]], np.int64))
    return touched


def settle(changes: Touched) -> None:
    """Children first, and a parent is asked only about the images that changed below it."""
    heirs = merges.heirs()
    touched: Touched = {}
    for category, images in changes.items():
        if images is None or len(images):
            for one in {category, heirs.get(category, category)}:
                touch(touched, one, images)
    if not touched:
        return
    graph = nx.DiGraph()
    graph.add_nodes_from(touched)
    graph.add_weighted_edges_from(Link.objects.values_list("child", "parent", "is_decided"), "is_decided")
    reached = [category for layer in nx.bfs_layers(graph, list(touched)) for category in layer]
    categories, altered = Category.objects.only("lock", "predicts").in_bulk(reached), []
    for pk in nx.topological_sort(graph.subgraph(reached)):
        if pk in touched:
            children = {child: link["is_decided"] for child, link in graph.pred[pk].items()}
            if len(changed := memberships.refresh(categories[pk], merges.family(pk, heirs), children, touched[pk])):
                altered.append(pk)
                for parent in graph.succ[pk]:
                    touch(touched, parent, changed)
    for batch in rows.batches(altered):
        Category.objects.filter(pk__in=batch, is_examined=True).update(is_examined=False)


def settle_soon(touched: Touched) -> None:
    """A large change is settled right after its transaction, in short ones. After a crash, the chores finish it."""
    sizes = {
        pk: 1 if images is None else len(images) for pk, images in touched.items() if images is None or len(images)
    }
    if len(sizes) <= MOST_CATEGORIES and sum(sizes.values()) <= 2 * MOST_IMAGES:
        settle(touched)
        return
    for batch in rows.batches(sizes):
        Category.objects.filter(pk__in=batch).update(is_unsettled=True)
    transaction.on_commit(settle_the_rest)


def unsettled() -> QuerySet[Category]:
    return Category.objects.filter(is_unsettled=True)


def settle_the_rest() -> None:
    for _ in rows.in_turns(iter(unsettled().exists, False)):
        with transaction.atomic():
            lock()
            batch = list(unsettled().order_by("-pk").values_list("pk", flat=True)[:MOST_CATEGORIES])
            settle(dict.fromkeys(batch))
            Category.objects.filter(pk__in=batch).update(is_unsettled=False)


def store(kind: str, sets: Iterable[tuple[int, Members]]) -> None:
    """Replaces categories' sets of one kind, in short transactions of which each leaves everything settled."""
    pending: dict[int, tuple[Members, Ids]] = {}
    for category, wanted in sets:
        held = memberships.unpacked(Q(category=category, kind=kind))
        changed = members.differing(held, wanted, members.CONFIDENCE_STEP)
        for images in chunks(changed, MOST_IMAGES):
            held = members.union([members.without(held, images), members.within(wanted, images)])
            pending[category] = held, images
            if len(pending) >= MOST_CATEGORIES or sum(len(own) for _, own in pending.values()) >= MOST_IMAGES:
                _store(kind, pending)
                pending = {}
    if pending:
        _store(kind, pending)


def recount(categories: Iterable[int]) -> None:
    """Counts the searches and people behind them, those of merged categories included."""
    heirs = merges.heirs()
    for category in {one for given in categories for one in (given, heirs.get(given, given))}:
        backing = Backing.objects.filter(category__in=merges.family(category, heirs))
        counts = backing.aggregate(
            searches=Count("session", distinct=True), people=Count("session__user", distinct=True)
        )
        Category.objects.filter(pk=category).update(**counts)


@transaction.atomic
def _store(kind: str, pending: Mapping[int, tuple[Members, Ids]]) -> None:
    lock()
    MemberSet.objects.filter(category__in=pending, kind=kind).delete()
    MemberSet.objects.bulk_create(
        MemberSet(category_id=pk, kind=kind, data=held.tobytes()) for pk, (held, _) in pending.items() if len(held)
    )
    settle({category: images for category, (_, images) in pending.items()})
