"""What every learner is given and what it returns.

Learners keep no state between calls: each page is a function of the evidence so far, so that undoing a round or
reopening a search needs nothing from them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from feedback.votes import Votes
from search.clusters import Clustering
from search.descriptors.features import Stored, StoredInMemory
from search.space import NO_IDS, Ids, Space, Vectors


@dataclass(frozen=True)
class Turn:
    """One answered page: the images that were shown, in order, and the mark on each."""

    shown: Ids
    votes: Votes


@dataclass(frozen=True)
class Evidence:
    """All that one search has said so far. Every id is in the context's space."""

    text: Vectors | None = None  # the typed words, (d,), comparable with `Space.vectors`
    examples: Ids = field(default_factory=NO_IDS.copy)
    turns: tuple[Turn, ...] = ()
    withheld: Ids = field(default_factory=NO_IDS.copy)  # on an earlier page but never in view: no evidence

    @property
    def spent(self) -> Ids:
        """Images that no later page may hold."""
        return np.unique(np.concatenate([self.examples, self.withheld, *(turn.shown for turn in self.turns)]))


@dataclass(frozen=True)
class Page:
    """Images in the order to show them. A page is full while unspent images remain."""

    ids: Ids
    scores: Vectors
    likely: int | None = None  # how many, from the start of the page, are likely matches
    matches_left: float | None = None  # estimated matches not yet shown, this page's included
    prompted: Mapping[int, int] = field(default_factory=dict)  # image -> the category that put it on the page


class Crowd(Protocol):
    """What the library has been taught. The taxonomy provides it."""

    def memberships(self, ids: Ids) -> tuple[Ids, Vectors]:
        """The categories that hold any of `ids`, (c,), and each image's confidence in each, (n, c).

        A category holds its descendants' members too.
        """

    def members(self, category: int) -> Ids:
        """Most confident first. Some may be outside the searcher's space."""


class NoCrowd:
    def memberships(self, ids: Ids) -> tuple[Ids, Vectors]:
        return NO_IDS, np.empty((len(ids), 0), np.float32)

    def members(self, category: int) -> Ids:
        return NO_IDS


Clusters = Callable[[str], Clustering]  # by descriptor name: `search.clusters.cluster_library`, cached
Keywords = Callable[[Ids], Sequence[frozenset[str]]]  # one set for each id


def no_keywords(ids: Ids) -> Sequence[frozenset[str]]:
    return [frozenset()] * len(ids)


@dataclass(frozen=True)
class Context:
    """The library as one searcher may see it."""

    space: Space
    crowd: Crowd = field(default_factory=NoCrowd)
    descriptors: Stored = field(default_factory=StoredInMemory)
    clusters: Clusters | None = None  # without a cache, a learner that needs clusters computes them for each page
    keywords: Keywords = no_keywords


class Learner(Protocol):
    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page: ...
