"""Looks over the categories whose members have changed, for twins to merge and for halves to split."""

from collections import defaultdict

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from cbvir.library.scope import Scope
from feedback.models import Mark
from search import index
from search.descriptors.features import spread_over
from search.space import Ids, Space, unit
from taxonomy import members, merges
from taxonomy.members import Members
from taxonomy.models import Category, Hint, Membership
from taxonomy.pipeline import memberships
from taxonomy.review import halving

Origin = Membership.Origin

BATCH = 50
SAMPLE = 300
FEWEST_MEMBERS = 3
TWINS = 0.7  # the F1 of two categories' members
LIKE_ITS_SEEDS = 0.6  # lower, since seeds are only a guess
MOST_TWINS = 5
LATEST_SEARCHES = 200


def waiting() -> QuerySet[Category]:
    return Category.objects.shown().filter(is_examined=False)


def examine_some() -> bool:
    """False when there is no more to do."""
    if not (categories := list(waiting().order_by("pk")[:BATCH])):
        return False
    ids, space, hints = [category.pk for category in categories], index.embeddings(Scope()), []
    # Before they are read, so that a change meanwhile has them examined again.
    Category.objects.filter(pk__in=ids).update(is_examined=True)
    for category in categories:
        held = memberships.stored(category.pk)
        if len(held) >= FEWEST_MEMBERS:
            hints += _terms(category, held)
        held = held[held["origin"] != Origin.SEEDED]
        if len(held) and not category.is_backed:
            Category.objects.filter(pk=category.pk).update(cover=members.cover(held, space) or held["image"][0])
        if len(held) >= FEWEST_MEMBERS:
            hints += [*_twins(category, held["image"]), *_halves(category, held, space)]
    with transaction.atomic():
        Hint.objects.filter(Q(category__in=ids) | Q(other__in=ids)).delete()
        Hint.objects.bulk_create(hints)
    return True


def _twins(category: Category, images: Ids) -> list[Hint]:
    return _overlapping(
        category, images, Category.objects.shown(), Membership.objects.exclude(origin=Origin.SEEDED), TWINS
    )


def _terms(category: Category, held: Members) -> list[Hint]:
    """Pairs what the crowd found with a vocabulary's term whose seeds are much the same pictures."""
    shown, seeds = Category.objects.shown(), Membership.objects.filter(origin=Origin.SEEDED)
    if not category.verdict:
        others = shown.filter(Exists(seeds.filter(category=OuterRef("pk"))), verdict=Category.Verdict.APPROVED)
    elif (held["origin"] == Origin.SEEDED).any():
        others = shown.filter(verdict="")
    else:
        return []
    return _overlapping(category, held["image"], others, Membership.objects.all(), LIKE_ITS_SEEDS)


def _overlapping(
    category: Category, images: Ids, others: QuerySet[Category], filed: QuerySet[Membership], least: float
) -> list[Hint]:
    """How many members two categories share is estimated from a sample of this one's."""
    sample = spread_over(images, SAMPLE)
    counts = filed.filter(image__in=sample.tolist()).values_list("category").annotate(Count("pk"))
    fewest = len(sample) * least / (2 - least)  # with fewer, not even a subset reaches that F1
    shared = {other: count / len(sample) * len(images) for other, count in counts if count >= fewest}
    others = others.filter(pk__in=shared).exclude(pk=category.pk)
    sizes = filed.filter(category__in=others).values_list("category").annotate(Count("pk"))
    likeness = sorted(((2 * shared[other] / (len(images) + size), other) for other, size in sizes), reverse=True)
    return [Hint(category=category, other_id=o, strength=min(f1, 1)) for f1, o in likeness[:MOST_TWINS] if f1 >= least]


def _halves(category: Category, held: Members, space: Space) -> list[Hint]:
    """One with children is known to hold several things, and so is one that a curator made by a merge."""
    if category.searches < 2 * halving.FEWEST_SEARCHES or category.child_links.exists():
        return []
    if len(merges.family(category.pk)) > 1:
        return []
    confirmed = held["image"][held["origin"] >= Origin.VOTED]
    confirmed = confirmed[space.holds(confirmed)]
    latest = list(category.backing.order_by("-session").values_list("session", flat=True)[:LATEST_SEARCHES])
    liked = defaultdict(list)
    for session, image in Mark.objects.filter(session__in=latest, value=Mark.Value.YES).values_list("session", "image"):
        liked[session].append(image)
    found = [images for own in liked.values() if len(images := np.intersect1d(own, confirmed))]
    directions = unit(np.array([space.centred(spread_over(images, SAMPLE)).mean(axis=0) for images in found]))
    if not (parting := halving.sides(directions)):
        return []
    side, strength = parting
    towards = unit(directions[side].mean(axis=0)) - unit(directions[~side].mean(axis=0))
    leaning = np.concatenate(
        [space.centred(part) @ towards for part in np.array_split(confirmed, len(confirmed) // 5000 + 1)]
    )
    moved = confirmed[np.argsort(-leaning)][: (leaning > 0).sum()]
    if not FEWEST_MEMBERS <= len(moved) <= len(confirmed) - FEWEST_MEMBERS:
        return []
    return [Hint(category=category, strength=strength, images=moved.tolist())]
