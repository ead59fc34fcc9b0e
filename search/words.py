"""Searching by words: in names, captions and keywords, and through the model."""

import functools

import numpy as np
from django.db.models import Q

from cbvir.errors import Unavailable
from cbvir.library.scope import Scope
from cbvir.text import words_of
from search import recipes
from search.model import store
from search.space import NO_IDS, Ids, Vectors

LONGEST_QUERY = 1000
MOST_MATCHES = 5000


def matches(scope: Scope, text: str) -> Ids:
    """Images whose name, caption or keywords hold every word. They need not be indexed yet."""
    if not (words := set(words_of(text))):
        return NO_IDS
    found = scope.images().filter(*(Q(words__contains=f" {word} ") for word in words)).order_by("pk")
    return np.array(found.values_list("pk", flat=True)[:MOST_MATCHES], np.int64)


def meaning(text: str) -> Vectors:
    """Raises `Unavailable`, with the reason, while there is no model."""
    recipe = recipes.active_model()
    try:
        return _encoded(recipe.name, recipe.version, text)
    except store.NotDownloaded as error:
        recipes.queue_download()
        raise Unavailable(recipe.problem or "Searching by words needs the model, which is downloading.") from error


@functools.lru_cache(maxsize=2000)
def _encoded(model: str, version: str, text: str) -> Vectors:
    return store.open_encoder(model, version, download=False).text(text)
