"""How alike two images look to somebody who has one particular picture in mind."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedback.learners.whitening import discounted
from search.space import Vectors, best

ANCHORS = 200
NEIGHBOURS = 3
DETAIL = 0.5  # the weight of what sets an image apart from the others of its kind

Rows = NDArray[np.intp] | slice


@dataclass(frozen=True)
class Likeness:
    """The sum of two cosines: one discounts what varies between neighbours, the other what the images have in common.

    Both are learnt from the first `ANCHORS` of the (n, d) unit vectors, in O(nd) for each anchor.
    """

    vectors: Vectors
    views: tuple[tuple[Vectors, Vectors], ...]  # for each cosine: the discounted parts (n, a) and the scales (n,)

    @classmethod
    def of(cls, vectors: Vectors) -> "Likeness":
        anchors = vectors[: min(ANCHORS, len(vectors) // 4 + 1)]
        neighbours = vectors[best(anchors @ vectors.T, NEIGHBOURS + 1)]
        differences = anchors - neighbours.mean(axis=1)
        return cls(vectors, (_view(vectors, differences, 5.0, 1.0), _view(vectors, anchors, 1.0, DETAIL)))

    def between(self, these: Rows, those: Rows) -> Vectors:
        products = self.vectors[these] @ self.vectors[those].T
        total = np.zeros_like(products)
        for parts, scales in self.views:
            total += (products - parts[these] @ parts[those].T) * scales[these, None] * scales[those]
        return total


def _view(vectors: Vectors, directions: Vectors, ridge: float, weight: float) -> tuple[Vectors, Vectors]:
    parts = discounted(directions @ directions.T, directions, ridge, vectors.shape[1]) @ vectors.T
    return parts.T, np.sqrt(weight / np.maximum(1 - (parts**2).sum(axis=0), 1e-4))
