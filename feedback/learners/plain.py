"""Ways to fill a page that learn nothing from marks."""

import numpy as np

from feedback.learners.base import Page
from feedback.learners.ranking import NamedLearner, Request, top


class RandomBrowsing(NamedLearner):
    def answer(self, request: Request) -> Page:
        return request.sample()


class QueryAlone(NamedLearner):
    """Ranks by the words and the examples. With chosen descriptors this is MUSE's query by example.

    Words alone score their cosine. Examples alone score 1 for a copy and about 0.5 for a random image.
    """

    def answer(self, request: Request) -> Page:
        text, examples = request.evidence.text, request.evidence.examples
        if not request.has_query:
            return request.sample()
        ids = request.candidates(request.centres(examples))
        if text is None:
            return top(ids, np.exp2(-request.distances(examples, ids).mean(axis=0)), request.size)
        if not len(examples):
            return top(ids, request.context.space.vectors(ids) @ text, request.size)
        return top(ids, (1 + np.tanh(request.query_scores(ids) / 8)) / 2, request.size)
