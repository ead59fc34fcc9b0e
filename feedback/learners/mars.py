"""MARS (Rui, Huang, Ortega and Mehrotra, 1998): move the query, and reweight within and between descriptors."""

from dataclasses import dataclass

import numpy as np

from feedback.learners.base import Page
from feedback.learners.ranking import NamedLearner, Request, Scores, standard_scores, top
from feedback.learners.rocchio import moved_query
from search.descriptors.features import Feature
from search.space import Ids, Vectors, best

PUSH = 0.25
PRIOR_IMAGES = 3  # the library's own spread counts as this many good images


def intra_weights(good: Vectors, library: Vectors) -> Vectors:
    """(d,) with mean 1: the inverse of each component's deviation among the good rows, relative to the library's."""
    usual = library.var(axis=0) + 1e-12
    variance = (len(good) * good.var(axis=0) + PRIOR_IMAGES * usual) / (len(good) + PRIOR_IMAGES)
    weights = np.sqrt(usual / variance)
    return weights / weights.mean()


def inter_weights(distances: Scores, good_count: int, chosen: Scores) -> Scores:
    """(f,) summing to 1, from each descriptor's (f, m) distances to the marked images, the good ones first.

    A descriptor retrieves as many of them as are good, and earns 1 for each good one and -1 for each bad one.
    """
    earned = np.where(best(-distances, good_count) < good_count, 1, -1).sum(axis=1)
    weights = chosen * (np.maximum(earned, 0) + 1)
    return weights / weights.sum()


@dataclass(frozen=True)
class Query:
    """What has been learnt about one descriptor."""

    feature: Feature
    point: Vectors
    weights: Vectors

    def distances(self, ids: Ids) -> Vectors:
        return self.feature.between((self.point * self.weights)[None], self.feature.rows(ids) * self.weights)[0]


def learn(request: Request, good: Ids, bad: Ids) -> tuple[list[Query], Scores]:
    """A query for each descriptor, and the descriptors' weights. `good` is not empty."""
    queries = []
    for feature in request.features:
        rows = feature.rows(good)
        point = moved_query(rows, feature.rows(bad), PUSH)
        queries.append(Query(feature, point, intra_weights(rows, feature.reference)))
    distances = np.array([query.distances(np.concatenate([good, bad])) for query in queries])
    return queries, inter_weights(distances, len(good), request.weights)


class Mars(NamedLearner):
    """Scores are standard scores among the candidates. A page costs candidates times components."""

    def answer(self, request: Request) -> Page:
        if not len(request.good):
            if not request.has_query:
                return request.sample()
            ids = request.candidates([])
            return top(ids, request.word_scores(ids), request.size)
        queries, weights = learn(request, request.good, request.bad)
        ids = request.candidates([query.point for query in queries])
        distances = weights @ np.array([standard_scores(query.distances(ids)) for query in queries])
        return top(ids, request.word_scores(ids) - standard_scores(distances), request.size)
