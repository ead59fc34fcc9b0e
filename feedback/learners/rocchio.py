"""Rocchio's query movement on the embedding as the model gives it."""

import numpy as np

from feedback.learners.base import Page
from feedback.learners.ranking import NamedLearner, Request, top
from search.space import Vectors, unit


def moved_query(good: Vectors, bad: Vectors, push: float = 1.0) -> Vectors:
    """The mean of the good rows, moved away from the mean of the bad ones by `push` times their difference."""
    centre = good.mean(axis=0)
    return centre + push * (centre - bad.mean(axis=0)) if len(bad) else centre


class Rocchio(NamedLearner):
    """Ranks by the cosine to twice the good mean less the bad mean. The words count as one good image."""

    def answer(self, request: Request) -> Page:
        space, text = request.context.space, request.evidence.text
        good = space.vectors(request.good)
        if text is not None:
            good = np.vstack([good, text])
        if not len(good):
            return request.sample()
        query = unit(moved_query(good, space.vectors(request.bad)))
        ids = request.candidates([query])
        return top(ids, space.vectors(ids) @ query, request.size)
