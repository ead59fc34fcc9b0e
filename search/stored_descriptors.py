"""The classical descriptors of a library's images, their keywords, and its clusters by each descriptor."""

import hashlib
from collections.abc import Iterable, Sequence

from django.core.cache import cache

from cbvir.errors import Unavailable
from cbvir.library.models import Image
from cbvir.library.scope import Scope
from cbvir.text import fold
from search import index, recipes
from search.clusters import Clustering, cluster_library
from search.descriptors import DESCRIPTORS
from search.descriptors.features import Stored
from search.models import Recipe
from search.space import Ids, Space

MOST_DESCRIBED_UNASKED = 20_000


def request(names: Iterable[str]) -> dict[str, Recipe]:
    """From now on they are computed for every image, in the background."""
    return {name: recipes.descriptor(name, str(DESCRIPTORS[name].version)) for name in names}


def ready(names: Iterable[str], space: Space) -> Stored:
    """Raises `Unavailable` until every image of `space` has them all: nothing ranks on half of them."""
    spaces = {name: index.space_of(recipe, Scope()) for name, recipe in request(names).items()}
    if lacking := max((int((~held.holds(space.ids)).sum()) for held in spaces.values()), default=0):
        raise Unavailable(
            "This method's descriptors are being computed, with {lacking:,} images to go. Try again in a moment, or "
            "run `cbvir descriptors build`.",
            lacking=lacking,
        )
    return lambda name, ids: (spaces[name] if name in spaces else _so_far(name)).vectors(ids)


def _so_far(name: str) -> Space:
    """What there is of a descriptor that a learner can do without. Only a modest library computes it for that."""
    is_kept = Recipe.objects.filter(kind=Recipe.Kind.DESCRIPTOR, name=name).exists()
    if not is_kept and len(index.embeddings(Scope()).ids) > MOST_DESCRIBED_UNASKED:
        raise KeyError(name)
    return index.space_of(request([name])[name], Scope())


def keywords(ids: Ids) -> Sequence[frozenset[str]]:
    """For each image, every level of its keywords."""
    tagged = Image.objects.exclude(keywords=[]).only("keywords").in_bulk(ids.tolist())
    terms = {pk: [term for keyword in image.keywords for term in keyword.split("|")] for pk, image in tagged.items()}
    return [frozenset(map(fold, terms.get(image, ()))) for image in ids.tolist()]


def clusters(name: str, space: Space, stored: Stored) -> Clustering:
    images = hashlib.sha256(space.ids.tobytes() + space.mean.tobytes()).hexdigest()
    clustering = cache.get_or_set(f"clusters:{name}:{images}", lambda: cluster_library(name, space, stored), 3600)
    assert isinstance(clustering, Clustering)
    return clustering
