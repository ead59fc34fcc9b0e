"""Invents subjects by mixing real vectors, and searches for them. Images are numbered from 0."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.crowd import PEOPLE, Crowd, Search
from benchmarks.truth import concepts_of, parent_of
from cbvir.home import DATABASE
from search.space import Ids, Vectors, unit
from taxonomy.consensus.base import Ballot

IMAGES_PER_SUBJECT = 250
REAL_PER_CLUSTER = 30
# An image is a real one of its family's cluster, one of its subject's second cluster, and a little of any other.
BLEND = (0.55, 0.35, 0.1)
CHUNK = 20_000

SHOWN, MATCHES, SIBLINGS = 75, 25, 20  # in one search: three pages
BRIEFS = 0.2  # the share of searches that want a few images of their pages, and no concept
BRIEF_RATE = 0.08
POPULARITY = 0.7  # the exponent of Zipf's law


def real_vectors(sources: Sequence[Path]) -> Vectors:
    """Each source is a .npy file, or the home of an indexed library on SQLite."""
    return unit(np.concatenate([_of_home(path) if path.is_dir() else np.load(path) for path in sources]))


def _of_home(home: Path) -> Vectors:
    query = "SELECT data FROM search_vector JOIN search_recipe r ON r.id = recipe_id WHERE is_active AND revision > 0"
    with closing(sqlite3.connect(f"{(home / DATABASE).resolve().as_uri()}?mode=ro", uri=True)) as database:
        return np.array([np.frombuffer(data, "<f2") for (data,) in database.execute(query)], np.float32)


class World:
    """A subject is a pair of clusters of the real vectors. Those with the same first cluster are a family."""

    def __init__(self, real: Vectors, images: int, seed: int = 0) -> None:
        if len(real) < 3 * REAL_PER_CLUSTER:
            raise ValueError(f"Mixing needs at least {3 * REAL_PER_CLUSTER} real vectors, not {len(real)}.")
        self._seed, rng = seed, np.random.default_rng(seed)
        labels = KMeans(len(real) // REAL_PER_CLUSTER, n_init=1, random_state=seed).fit_predict(real)
        self._real, self._sizes = real[np.argsort(labels, kind="stable")], np.unique(labels, return_counts=True)[1]

        clusters, subjects = len(self._sizes), max(2, images // IMAGES_PER_SUBJECT)
        siblings = min(clusters - 1, max(5, -(-subjects // clusters)))
        pairs = np.array(
            [
                (a, (a + 1 + step) % clusters)
                for a in range(clusters)
                for step in rng.permutation(clusters - 1)[:siblings]
            ]
        )[:subjects]
        weights = rng.lognormal(0, 0.6, len(pairs))
        self._pairs = pairs[rng.choice(len(pairs), images, p=weights / weights.sum())]
        self.paths = [f"family{a}/subject{b}" for a, b in self._pairs.tolist()]  # each image's true concept
        self.concepts = concepts_of(self.paths)

        self._crowd, self._rng, self._searches = Crowd(self.concepts, seed), rng, 0
        self._by_popularity = rng.permutation(list(self.concepts)).tolist()

    def vectors(self) -> Iterator[Vectors]:
        """Every image's, in order, a chunk at a time."""
        rng, starts = np.random.default_rng([self._seed, 1]), np.cumsum(self._sizes) - self._sizes
        for start in range(0, len(self._pairs), CHUNK):
            pairs = self._pairs[start : start + CHUNK]
            parts = [
                *(starts[pairs] + rng.integers(self._sizes[pairs])).T,
                rng.integers(len(self._real), size=len(pairs)),
            ]
            yield unit(np.sum([share * self._real[rows] for share, rows in zip(BLEND, parts, strict=True)], axis=0))

    def search(self) -> Search:
        """One more by the simulated crowd, which wants some concepts far more often than others. A brief has none."""
        rng, odds = self._rng, np.arange(1, len(self._by_popularity) + 1) ** -POPULARITY
        concept, user = self._by_popularity[rng.choice(len(odds), p=odds / odds.sum())], int(rng.integers(PEOPLE))
        shown, is_brief = self._pages(concept), rng.random() < BRIEFS
        wanted = rng.random(len(shown)) < BRIEF_RATE if is_brief else np.isin(shown, self.concepts[concept])
        self._searches += 1
        ballot = Ballot(self._searches, user, shown, self._crowd.votes(user, wanted), np.zeros(len(shown), bool))
        return Search("" if is_brief else concept, ballot)

    def _pages(self, concept: str) -> Ids:
        rng, members = self._rng, self.concepts[concept]
        siblings = np.setdiff1d(self.concepts.get(parent_of(concept), members), members)
        near = np.append(rng.permutation(members)[:MATCHES], rng.permutation(siblings)[:SIBLINGS])
        others = rng.choice(len(self._pairs), min(SHOWN, len(self._pairs)), replace=False)
        return rng.permutation(np.append(near, others[~np.isin(others, near)])[:SHOWN])
