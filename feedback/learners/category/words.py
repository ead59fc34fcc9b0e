"""What the typed words say about each image before any mark."""

import numpy as np

from feedback.learners.category.likeness import closeness
from search.space import Ids, Space, Vectors, best

NEIGHBOURS = 20
TRUST = 0.5  # the best answer to the words counts about as much as an example


def word_prior(text: Vectors, ids: Ids, cosines: Vectors, space: Space) -> Vectors:
    """For each of `ids`, about 0 for an average image and up to `TRUST` for the best answer.

    An image's score is averaged with those of its look-alikes, by `cosines` (n, n), which evens out the model's
    noise. An image that has no look-alikes keeps its own score, so the only match in a library stays on top.
    """
    scores = space.vectors(ids) @ text
    near = best(cosines, NEIGHBOURS)
    weights = closeness(np.take_along_axis(cosines, near, axis=1)) ** 2
    scores = (scores + (weights * scores[near]).sum(axis=1)) / (1 + weights.sum(axis=1))
    span = max(float(scores.max() - space.mean @ text), float(scores.std()), 1e-6)
    return TRUST * closeness(1 + (scores - scores.max()) / span)
