"""What the named learners share: a frame for making a page, candidates, and the query's own score."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from feedback.learners.base import Context, Evidence, Page
from feedback.learners.pool import at_random
from feedback.votes import NO, YES
from search.descriptors import EMBEDDING
from search.descriptors.features import Choice, Feature
from search.space import NO_IDS, Ids, Vectors, best

Scores = NDArray[np.floating]

POOL = 4000  # a space up to this size is scored whole
QUERY_STRENGTH = 2.0  # nats of prior for each standard deviation of likeness to the query


def marked(evidence: Evidence, vote: int) -> Ids:
    return np.concatenate([NO_IDS, *(turn.shown[turn.votes == vote] for turn in evidence.turns)])


def standard_scores(scores: Scores) -> Scores:
    return (scores - scores.mean()) / max(float(scores.std()), 1e-6)


def normalised(logs: Scores) -> Scores:
    """Probabilities along the last axis, from their logarithms up to a constant."""
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def top(ids: Ids, scores: Scores, size: int) -> Page:
    order = best(scores, size)
    return Page(ids[order], scores[order].astype(np.float32))


@dataclass(frozen=True)
class Request:
    """One request for a page, in a space that has unspent images."""

    evidence: Evidence
    context: Context
    size: int
    rng: np.random.Generator
    choices: Sequence[Choice]

    @cached_property
    def features(self) -> list[Feature]:
        return [Feature(choice, self.context.space, self.context.descriptors) for choice in self.choices]

    @cached_property
    def weights(self) -> Scores:
        """Of the features, summing to 1."""
        weights = np.array([choice.weight for choice in self.choices])
        weights = weights / weights.max()
        return weights / weights.sum()

    @cached_property
    def good(self) -> Ids:
        """The examples and the yeses."""
        return np.union1d(self.evidence.examples, marked(self.evidence, YES))

    @cached_property
    def bad(self) -> Ids:
        return marked(self.evidence, NO)

    @property
    def has_query(self) -> bool:
        return self.evidence.text is not None or len(self.evidence.examples) > 0

    def distances(self, these: Ids, those: Ids) -> Scores:
        """The weighted mean of the features' distances, (len(these), len(those))."""
        each = [feature.between(feature.rows(these), feature.rows(those)) for feature in self.features]
        return np.tensordot(self.weights.astype(np.float32), each, 1)

    def centres(self, ids: Ids) -> list[Vectors]:
        """The mean row of `ids` under each feature, or nothing if there are none."""
        return [feature.rows(ids).mean(axis=0) for feature in self.features] if len(ids) else []

    def candidates(self, centres: Sequence[Vectors]) -> Ids:
        """Unspent images worth scoring: all in a small space, else those near each feature's centre or the words."""
        space, spent = self.context.space, self.evidence.spent
        if len(space.ids) <= POOL + len(spent):
            return np.setdiff1d(space.ids, spent)
        count = POOL // (len(centres) + 2) + self.size + len(spent)
        found = [feature.nearest(centre, count) for feature, centre in zip(self.features, centres, strict=False)]
        if self.evidence.text is not None:
            found.append(space.nearest(self.evidence.text[None], count)[0])
        return np.setdiff1d(np.concatenate([*found, space.sample(count, self.rng)]), spent)

    def word_scores(self, ids: Ids) -> Scores:
        """Standard scores of the likeness to the typed words, and 0 without any."""
        if self.evidence.text is None:
            return np.zeros(len(ids))
        return standard_scores(self.context.space.vectors(ids) @ self.evidence.text)

    def query_scores(self, ids: Ids) -> Scores:
        """`word_scores`, plus the standard scores of the nearness to the examples."""
        if not len(self.evidence.examples):
            return self.word_scores(ids)
        return self.word_scores(ids) - standard_scores(self.distances(self.evidence.examples, ids).mean(axis=0))

    def log_prior(self, ids: Ids) -> Scores:
        """Where a learner that keeps probabilities starts: even, unless there is a query."""
        return QUERY_STRENGTH * self.query_scores(ids)

    def sample(self) -> Page:
        ids = at_random(self.context.space, self.evidence.spent, self.size, self.rng)
        return Page(ids, np.zeros(len(ids), np.float32))


@dataclass(frozen=True)
class NamedLearner(ABC):
    """A learner on chosen descriptors. Subclasses never meet an empty or exhausted space."""

    choices: Sequence[Choice] = (Choice(EMBEDDING),)

    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
        if context.space.holds(evidence.spent).sum() == len(context.space.ids):
            return Page(NO_IDS, np.empty(0, np.float32))
        return self.answer(Request(evidence, context, size, rng, self.choices))

    @abstractmethod
    def answer(self, request: Request) -> Page: ...
