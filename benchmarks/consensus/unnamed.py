"""Every method on a simulated crowd's unnamed searches."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.consensus.baselines import bottom_up, top_down
from benchmarks.consensus.collection import Collection
from benchmarks.consensus.measures import accuracy, outcome_of, query_quality
from benchmarks.consensus.tables import Table
from benchmarks.crowd import Crowd, Search
from benchmarks.truth import Concepts, Structure, score
from search.space import ExactSpace
from taxonomy.consensus.base import Change, Consensus, Method, Quorum
from taxonomy.consensus.default import DefaultMethod
from taxonomy.consensus.paper import PaperMethod
from taxonomy.consensus.paper.sets import positive_set

KS = (10, 50, 100)
THRESHOLDS = ((0.2, 0.8), (0.3, 0.7), (0.4, 0.6), (0.49, 0.51))
# The paper starts with 80 feedbacks on 595 images and adds 50, for ten categories.
FIRST_IMAGES, FIRST_SEARCHES, LATER_SEARCHES = 595, 8, 5
SCORES = ("F1", "Hierarchy F1", "Spurious")


class Comparison:
    """Each `run` plays one crowd and adds its figures to the tables."""

    def __init__(self, collection: Collection, per_concept: int, only_default: bool = False) -> None:
        self._only_default = only_default
        self._collection, self._concepts, self._per_concept = collection, collection.concepts, per_concept
        self._scores = Table("Categories and hierarchy", "Method", *SCORES)
        self._votes = Table("Accuracy before and after the vote", "Sets", "Precision", "Recall")
        at_k = [f"{measure}@{k}" for measure in "PR" for k in KS]
        self._queries = Table("Query precision and recall", "Method", *at_k, f"Var P@{KS[-1]}", f"Var R@{KS[-1]}")
        self._stages = Table("Two stages", "Method", "F1 at the start", "F1 with the new images", *SCORES)
        self._thresholds = Table("The paper's thresholds, on embeddings", "T1, T2", *SCORES)
        self.tables = [self._scores, self._votes, self._queries, self._stages, self._thresholds]

    def run(self, seed: int) -> None:
        concepts, embeddings = self._concepts, self._collection.embeddings
        searches = Crowd(concepts, seed).searches(embeddings.ids, self._per_concept * len(concepts))
        self._run_method("Default", DefaultMethod, embeddings, searches, seed)
        if self._only_default:
            return
        descriptors = self._collection.descriptors
        self._run_method("Paper, embeddings", PaperMethod, embeddings, searches, seed)
        self._run_method("Paper, descriptors", PaperMethod, descriptors, searches, seed)
        for kind, space in (("embeddings", embeddings), ("descriptors", descriptors)):
            self._measure(f"Top-down K-means, {kind}", top_down(space.matrix, seed), space, seed)
            self._measure(f"Bottom-up clustering, {kind}", bottom_up(space.matrix), space, seed)
        for t1, t2 in THRESHOLDS:
            consensus = _rebuild(PaperMethod(t1, t2), searches, embeddings)
            self._thresholds.add(f"{t1}, {t2}", score(structure_of(consensus), concepts))

    def _run_method(
        self, name: str, make: Callable[[], Method], space: ExactSpace, searches: Sequence[Search], seed: int
    ) -> None:
        concepts = self._concepts
        if make is PaperMethod:
            sets = [(positive_set(s.ballot, space), concepts[s.concept]) for s in searches if s.honest]
            self._votes.add(f"{name}: before", accuracy(sets))
        consensus = _rebuild(make(), searches, space)
        structure = structure_of(consensus)
        outcomes = [(outcome_of(c, searches, consensus.findings, structure), true) for c, true in concepts.items()]
        self._votes.add(f"{name}: after", accuracy(outcomes))
        self._measure(name, structure, space, seed)
        self._stages.add(name, two_stages(make(), space, concepts, seed))

    def _measure(self, name: str, structure: Structure, space: ExactSpace, seed: int) -> None:
        self._scores.add(name, score(structure, self._concepts))
        quality = query_quality(structure, space.matrix, self._concepts, KS, seed)
        self._queries.add(name, [*quality[..., 0].ravel(), *quality[:, -1, 1]])


def two_stages(method: Method, space: ExactSpace, concepts: Concepts, seed: int) -> list[float]:
    """F1 on the first images, F1 on all once the rest arrive unmarked, and the `Score` after further searches."""
    crowd, first = Crowd(concepts, seed), space.within(space.sample(FIRST_IMAGES, np.random.default_rng(seed)))
    start = _rebuild(method, crowd.searches(first.ids, FIRST_SEARCHES * len(concepts)), first)
    figures = [score(structure_of(start), {name: true[first.holds(true)] for name, true in concepts.items()}).f1]
    figures.append(score(structure_of(method.update(Change(), space, Quorum())), concepts).f1)
    later = [search.ballot for search in crowd.searches(space.ids, LATER_SEARCHES * len(concepts))]
    return [*figures, *score(structure_of(method.update(Change(later), space, Quorum())), concepts)]


def _rebuild(method: Method, searches: Sequence[Search], space: ExactSpace) -> Consensus:
    return method.rebuild([search.ballot for search in searches], space, Quorum())


def structure_of(consensus: Consensus) -> Structure:
    return Structure([finding.members for finding in consensus.findings], consensus.links).inherited()
