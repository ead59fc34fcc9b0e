"""MUSE's first model (section 4.4): each image's probability of being the target."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from feedback.learners.base import Page, Turn
from feedback.learners.ranking import NamedLearner, Request, Scores, normalised, top
from feedback.votes import NO, YES, Votes
from search.descriptors import DESCRIPTORS
from search.descriptors.features import Feature, spread_over
from search.space import Mask, Vectors

# In standard deviations of V from its middle value, so that they follow the descriptor, the library and the page size.
M = 0.8
SIGMA = 1.7
RIVALS = 25  # the paper's largest page; on a larger one, each marked image is compared with this many


def similarity_scores(distances: Vectors, weights: Scores, wanted: Mask) -> Scores:
    """Equation 1 less its middle value, (wanted, n), from the (shown, features, n) distances to n candidates.

    A rival that lies farther from the candidate adds half the feature's weight, and a nearer one takes it off.
    """
    rivals = distances[spread_over(np.arange(len(distances)), RIVALS)]
    wins = [
        (rivals > own).sum(axis=0, dtype=np.int8) - (rivals < own).sum(axis=0, dtype=np.int8)
        for own in distances[wanted]
    ]
    return weights @ np.array(wins, np.float32) / 2


def log_likelihood(scores: Scores, votes: Votes, m: float = M, sigma: float = SIGMA) -> Scores:
    """Equations 3 and 4 as logarithms, (n,): the product of P over the good images and of 1 - P over the bad."""
    exponents = (m - scores / max(float(np.sqrt((scores**2).mean())), 1e-9)) / sigma
    return -np.logaddexp(0, exponents[votes == YES]).sum(axis=0) - np.logaddexp(0, -exponents[votes == NO]).sum(axis=0)


def feature_distances(feature: Feature, shown: Vectors, rows: Vectors) -> Iterator[tuple[Vectors, Scores]]:
    """Equation 2, a few features at a time: (shown, features, n) distances, and those features' weights.

    Each component of a descriptor is a feature. The embedding, or a descriptor with a chosen distance, is one.
    """
    descriptor = DESCRIPTORS.get(feature.choice.name)
    if descriptor is None or feature.choice.distance:
        yield feature.between(shown, rows)[:, None], np.ones(1)
        return
    weights = np.array(descriptor.weights or [1 / descriptor.length] * descriptor.length, np.float32)
    for start in range(0, descriptor.length, 16):
        part = slice(start, start + 16)
        yield np.abs(shown[:, part, None] - np.ascontiguousarray(rows[:, part].T)), weights[part]


def _judged(turn: Turn) -> Mask:
    return (turn.votes == YES) | (turn.votes == NO)


def turn_scores(request: Request, turn: Turn, rows: list[Vectors]) -> Scores:
    """V of each good or bad image of a page, over all the chosen descriptors. `rows` are the candidates under each."""
    terms = [
        similarity_scores(distances, weight * weights, _judged(turn))
        for weight, feature, candidates in zip(request.weights, request.features, rows, strict=True)
        for distances, weights in feature_distances(feature, feature.rows(turn.shown), candidates)
    ]
    return np.sum(terms, axis=0)


@dataclass(frozen=True)
class Muse(NamedLearner):
    """Shows the most probable images, and a random page after one with no marks.

    A page costs marks times rivals times components times candidates.
    """

    m: float = M
    sigma: float = SIGMA

    def answer(self, request: Request) -> Page:
        turns = request.evidence.turns
        if not (_judged(turns[-1]).any() if turns else request.has_query):
            return request.sample()
        ids = request.candidates(request.centres(request.good))
        logs, rows = request.log_prior(ids), [feature.rows(ids) for feature in request.features]
        for turn in turns:
            if len(votes := turn.votes[_judged(turn)]):
                logs = logs + log_likelihood(turn_scores(request, turn, rows), votes, self.m, self.sigma)
        return top(ids, normalised(logs), request.size)
