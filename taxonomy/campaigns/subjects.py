"""Finds the images that a new campaign is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.text import one_line
from feedback.models import Mark
from feedback.sessions import turns
from search import filters as search_filters
from search import index, words
from search.space import NO_IDS, ExactSpace, Ids, unit
from taxonomy import queries

MOST_IMAGES = 250_000
USUAL_MATCHES = 1000


@dataclass(frozen=True)
class About:
    """Each part narrows the library further."""

    folder: str = ""
    category: int | None = None
    filters: Mapping[str, str] = field(default_factory=dict)
    images: Sequence[int] | None = None
    text: str = ""
    search: int | None = None  # one of the curator's own
    matches: int = USUAL_MATCHES  # how many of the best matches of `text` or `search`


def space_about(actor: User, about: About) -> ExactSpace:
    """Only indexed images."""
    scope = search_filters.apply(scope_for(actor), about.filters)
    scope = search_filters.apply(scope, {"folder": one_line(about.folder, "The folder", 4096, required=False)})
    if about.category:
        scope = scope.narrowed(queries.in_category(str(queries.category(actor, about.category).pk), actor))
    texts, liked = [one_line(about.text, "The search", words.LONGEST_QUERY, required=False)], NO_IDS
    if about.search:
        search = turns.own_session(actor, about.search)
        scope, texts = search_filters.apply(scope, search.filters), [*texts, search.text]
        marked = search.marks.filter(value=Mark.Value.YES).values_list("image", flat=True)
        liked = np.array([*search.examples, *marked], np.int64)

    space = index.embeddings(scope)
    if about.images is not None:
        space = space.within(np.array(about.images, np.int64))
    if len(space.ids) and (any(texts) or len(liked)):
        whole = index.embeddings(scope_for(actor))
        directions = [words.meaning(text) for text in texts if text]
        directions.append(unit(whole.centred(liked[whole.holds(liked)]).sum(axis=0)))
        named = [words.ids_in(scope.narrowed(words.holding_each(text)), about.matches) for text in texts]
        ranked = np.concatenate([*named, space.nearest(np.sum(directions, axis=0)[None], about.matches)[0]])
        space = space.within(_first(ranked[space.holds(ranked)], about.matches))
    if not len(space.ids):
        raise Invalid("No indexed image fits. Check the folder, category or search, or wait for the indexing.")
    if len(space.ids) > MOST_IMAGES:
        raise Invalid(
            "{count:,} images fit, and the limit is {most_images:,}. Ask about a folder at a time.",
            count=len(space.ids),
            most_images=MOST_IMAGES,
        )
    return space


def _first(ids: Ids, count: int) -> Ids:
    return np.array(list(dict.fromkeys(ids.tolist()))[:count], np.int64)
