"""The consensus method that a library's settings choose, and the vectors that it works on."""

import functools
from typing import Any

from cbvir import preferences
from cbvir.library.scope import Scope
from cbvir.library.stages import drain
from search import index, recipes, stored_descriptors
from search.building import DESCRIBING
from search.descriptors.combined import PAPER_FOUR, paper_vectors
from search.space import ExactSpace
from taxonomy.consensus.base import Method

SETTINGS = ("consensus", "t1", "t2", "quorum", "fade_days")


def current_recipe() -> dict[str, Any]:
    """Everything but marks and images that the categories depend on. When it changes, they are rebuilt."""
    chosen = preferences.current()
    return {"model": recipes.active_model().version} | {name: chosen[name] for name in SETTINGS}


def method_for(recipe: dict[str, Any]) -> Method:
    if recipe["consensus"] == "default":
        from taxonomy.consensus.default import DefaultMethod

        return DefaultMethod()
    from taxonomy.consensus.paper import PaperMethod

    return PaperMethod(recipe["t1"], recipe["t2"])


def space_for(recipe: dict[str, Any]) -> ExactSpace:
    """The same object until the library changes. Raises `Unavailable` while descriptors are being computed."""
    embeddings = index.embeddings(Scope())
    return _described(embeddings) if recipe["consensus"] == "paper-descriptors" and len(embeddings.ids) else embeddings


@functools.lru_cache(maxsize=1)
def _described(embeddings: ExactSpace) -> ExactSpace:
    stored_descriptors.request(PAPER_FOUR)
    drain(DESCRIBING)
    stored = stored_descriptors.ready(PAPER_FOUR, embeddings)
    return ExactSpace.of(paper_vectors({name: stored(name, embeddings.ids) for name in PAPER_FOUR}), embeddings.ids)
