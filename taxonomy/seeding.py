"""Gives a category that has only a name its first members, through the text model."""

import math

import numpy as np
from django.db.models import Exists, OuterRef

from cbvir.errors import Unavailable
from cbvir.library.scope import Scope
from search import index, recipes, words
from search.space import Space, Vectors
from taxonomy import members, merges
from taxonomy.members import Members
from taxonomy.models import Category, MemberSet, Membership, NameVector, Ruling
from taxonomy.models.category import Categories
from taxonomy.pipeline import settling

BATCH = 50
MOST_SEEDS = 60
# Something always ranks first. With SigLIP, a lower cosine than this says that the library holds no such thing.
FAINTEST_MATCH = 0.09
# From 0, a typical image of the library, to 1, the best match.
NEAR_THE_BEST = 0.8
TYPICAL_SAMPLE = 500
# Not probabilities: they keep the order, and mark every seed as doubtful.
CONFIDENCES = (0.6, 0.4)
# Seeds are looked for again when the library has grown by this factor.
GROWTH = 1.1
CLAIMED = "claimed"


def are_waiting() -> bool:
    return _named().exists() and _named().exclude(seeded_for=_stamp()).exists()


def seed_some() -> bool:
    """False when there is no more to do, or no model to do it with."""
    stamp = _stamp()
    if not (waiting := list(_named().exclude(seeded_for=stamp).order_by("pk")[:BATCH])):
        return False
    # A change meanwhile wipes the claim, and the category is seeded again.
    batch = Category.objects.filter(pk__in=[category.pk for category in waiting])
    batch.update(seeded_for=CLAIMED)
    seeds, space = {category.pk: members.NONE for category in waiting}, index.embeddings(Scope())
    if len(space.ids) and (bare := _with_only_a_name(batch)):
        try:
            queries = np.stack([_meaning(category) for category in bare])
        except Unavailable:
            return False
        seeds |= zip((category.pk for category in bare), matches(queries, space), strict=True)
    settling.store(MemberSet.Kind.SEEDED, seeds.items())
    batch.filter(seeded_for=CLAIMED).update(seeded_for=stamp)
    return True


def matches(queries: Vectors, space: Space) -> list[Members]:
    typical = np.median(space.vectors(space.sample(TYPICAL_SAMPLE, np.random.default_rng(0))) @ queries.T, axis=0)
    found = []
    for query, usual, nearest in zip(queries, typical, space.nearest(queries, MOST_SEEDS), strict=True):
        scores = space.vectors(nearest) @ query
        kept = nearest[scores >= max(FAINTEST_MATCH, usual + NEAR_THE_BEST * (scores[0] - usual))]
        found.append(members.of(kept, np.linspace(*CONFIDENCES, len(kept)), Membership.Origin.SEEDED))
    return found


def _named() -> Categories:
    return Category.objects.shown().exclude(given_name="")


def _stamp() -> str:
    model = recipes.active_model()
    return f"{model.version} {int(math.log(model.vectors.filter(pending=False).count() + 1, GROWTH))}"


def _with_only_a_name(categories: Categories) -> list[Category]:
    """Confirming some seeds leaves the rest. They go once marks or an import say what the category holds."""
    sets, heirs = MemberSet.objects.filter(category=OuterRef("pk")), merges.heirs()
    filled = Ruling.objects.filter(category=OuterRef("pk"), belongs=True)
    found = MemberSet.objects.filter(kind=MemberSet.Kind.FOUND)
    bare = categories.filter(
        ~Exists(filled.filter(is_imported=True)), ~Exists(filled) | Exists(sets.filter(kind=MemberSet.Kind.SEEDED))
    )
    return [one for one in bare if not found.filter(category__in=merges.family(one.pk, heirs)).exists()]


def _meaning(category: Category) -> Vectors:
    made_from = f"{recipes.active_model().version} {category.name}"
    if known := NameVector.objects.filter(category=category, made_from=made_from).first():
        return np.frombuffer(known.data, "<f4")
    vector = words.meaning(category.name)
    fields = {"made_from": made_from, "data": vector.astype("<f4").tobytes()}
    NameVector.objects.update_or_create(category=category, defaults=fields)
    return vector
