"""Searching by words: in names, captions and keywords, and through the model."""

import functools
import re
from pathlib import PurePosixPath

import numpy as np
from django.db.models import Q, QuerySet

from cbvir.errors import Unavailable
from cbvir.library import paths
from cbvir.library.models import Image
from cbvir.library.remembering import listed, remembered
from cbvir.library.scope import Scope
from cbvir.text import fold, words_of
from search import recipes
from search.model import store
from search.space import NO_IDS, Ids, Vectors

LONGEST_QUERY = 1000
MOST_MATCHES = 5000
MOST_WORDS = 30  # that one picture's text is searched for

NOTHING = Q(pk__lt=0)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese and Chinese


def holding(phrase: str) -> Q:
    """Images whose name, caption or keywords have these words in a row."""
    return _holding_all([" ".join(words_of(phrase))])


def holding_each(text: str) -> Q:
    return _holding_all(list(dict.fromkeys(words_of(text)))[:MOST_WORDS])


def _holding_all(folded: list[str]) -> Q:
    pieces = [each if _UNSPACED.search(each) else f" {each} " for each in folded if each]
    return Q(words__holds=pieces) if pieces else NOTHING


def ids_in(scope: Scope, most: int) -> Ids:
    """The latest first. They need not be indexed yet."""
    return np.array(listed(scope.images().order_by("-pk").values_list("pk", flat=True)[:most]), np.int64)


def matches(scope: Scope, text: str, most: int = MOST_MATCHES) -> Ids:
    """Images whose name, caption or keywords hold every word."""
    return ids_in(scope.narrowed(holding_each(text)), most)


def called(scope: Scope, text: str, most: int) -> Ids:
    """Images with this very file name, path or reference number. A whole name comes before one without its suffix."""
    if not (name := fold(text.strip('"'))):
        return NO_IDS
    by_name = scope.images().filter(location__stem__in={paths.stem_of(name), name[:100]})
    files = {pk: PurePosixPath(fold(path)) for pk, path in by_name.values_list("pk", "location__path")[:most]}
    found = _referenced(scope.images().exclude(reference="").filter(holding(name)), name)
    found += [pk for pk, path in files.items() if f"/{path}".endswith(f"/{name}")]
    found += [pk for pk, path in files.items() if path.stem == name]
    return np.array(list(dict.fromkeys(found))[:most], np.int64)


@remembered
def _referenced(images: QuerySet[Image], name: str) -> list[int]:
    return [pk for pk, reference in images.values_list("pk", "reference").iterator() if fold(reference) == name]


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
