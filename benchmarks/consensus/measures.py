"""The semantic-structure paper's own measures."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.crowd import Search
from benchmarks.truth import Concepts, Structure
from search.space import NO_IDS, Ids, Vectors, best
from taxonomy.consensus.base import Finding

QUERIES_PER_CONCEPT = 20


def accuracy(pairs: Sequence[tuple[Ids, Ids]]) -> tuple[float, float]:
    """Table 1: mean precision and recall of (found, true) sets. An empty set has a recall of 0 and no precision."""
    right = np.array([np.isin(found, true).sum() for found, true in pairs])
    found, true = np.array([[len(found), len(true)] for found, true in pairs]).T
    return float((right / found.clip(1)).sum() / max((found > 0).sum(), 1)), float((right / true).mean())


def outcome_of(concept: str, searches: Sequence[Search], findings: Sequence[Finding], structure: Structure) -> Ids:
    """The category in which most of a concept's searches ended."""
    wanted = {search.ballot.id for search in searches if search.concept == concept}
    places = Counter(place for place, finding in enumerate(findings) for _ in finding.ballots & wanted)
    return structure.categories[places.most_common(1)[0][0]] if places else NO_IDS


def retrieval(
    categories: Sequence[Ids], vectors: Vectors, queries: Ids, true: Ids, ks: Sequence[int]
) -> NDArray[np.float64]:
    """Equation 2: (precision and recall, ks, queries), each in the node that does best. The root is a node too."""
    likeness, top = vectors[queries] @ vectors.T, np.zeros((2, len(ks), len(queries)))
    for node in [np.arange(len(vectors)), *filter(len, categories)]:
        retrieved = np.minimum(ks, len(node))
        hits = np.isin(node, true)[best(likeness[:, node], max(ks))].cumsum(axis=1)[:, retrieved - 1].T
        top = np.maximum(top, [hits / retrieved[:, None], hits / len(true)])
    return top


def query_quality(
    structure: Structure, vectors: Vectors, concepts: Concepts, ks: Sequence[int], seed: int
) -> NDArray[np.float64]:
    """Figure 4: (precision and recall, ks, mean and variance) over each concept's queries, averaged over concepts."""
    rng = np.random.default_rng(seed)
    results = np.array(
        [
            retrieval(structure.categories, vectors, rng.choice(true, QUERIES_PER_CONCEPT), true, ks)
            for true in concepts.values()
        ]
    )
    return np.stack([results.mean(axis=-1), results.var(axis=-1)], axis=-1).mean(axis=0)
