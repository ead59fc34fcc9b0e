"""A context on arrays alone, for evaluations and tests."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from feedback.learners.base import Context, no_keywords
from search.clusters import cluster_library
from search.descriptors.features import StoredInMemory
from search.space import ExactSpace, Ids, Vectors


def context_in_memory(
    embeddings: Vectors,
    descriptors: Mapping[str, Vectors] | None = None,
    keywords: Sequence[frozenset[str]] | None = None,
    ids: Ids | None = None,
) -> Context:
    """Row i of everything is the image `ids[i]`. The ids ascend, and count from 0 unless they are given."""
    space = ExactSpace.of(embeddings, ids)
    stored = StoredInMemory(space.ids, descriptors or {})
    return Context(
        space,
        descriptors=stored,
        clusters=cache(lambda name: cluster_library(name, space, stored)),
        keywords=(lambda some: [keywords[at] for at in np.searchsorted(space.ids, some)]) if keywords else no_keywords,
    )
