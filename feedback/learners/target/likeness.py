"""How alike two images look to somebody who has one particular picture in mind."""

from contextlib import suppress
from functools import lru_cache

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from search.descriptors.features import Stored
from search.space import Ids, Vectors, best, unit

NEIGHBOURS = 3
STEADY_RIDGE, DETAIL_RIDGE = 5.0, 0.1  # in mean eigenvalues
DETAIL = 0.5  # the weight of what sets an image apart from the others of its kind
AT_A_GLANCE = {"colour-histogram": 0.13, "edge-histogram": 0.04}  # weights; the embedding knows little of these


def appearance(vectors: Vectors, anchors: int) -> Vectors:
    """Rows, (n, 2d), whose inner products are likenesses, learnt from the first `anchors` of (n, d) unit vectors.

    A likeness is the sum of two cosines. One discounts what varies between close neighbours, and the other what many
    images have in common. O(nd · (anchors + d)).
    """
    known = vectors[:anchors]
    near = best(known @ vectors.T, min(NEIGHBOURS, len(vectors) // 10) + 1)
    steady = _whitened(vectors, known - vectors[near].mean(axis=1), STEADY_RIDGE)
    return np.hstack([steady, DETAIL**0.5 * _whitened(vectors, known, DETAIL_RIDGE)])


def whole_appearance(vectors: Vectors) -> Vectors:
    """`appearance` learnt from every row. A small library's is the same for each page, so the last few are kept."""
    return _remembered(np.asarray(vectors, np.float32).tobytes(), len(vectors))


@lru_cache(maxsize=4)
def _remembered(raw: bytes, count: int) -> Vectors:
    return appearance(np.frombuffer(raw, np.float32).reshape(count, -1), count)


def glance(stored: Stored, ids: Ids) -> list[Vectors]:
    """More columns for `appearance`, from each histogram that all of `ids` have. No search waits for them."""
    columns = []
    for name, weight in AT_A_GLANCE.items():
        with suppress(KeyError):
            roots = np.sqrt(stored(name, ids))
            columns.append(weight**0.5 * unit(roots - roots.mean(axis=0)))
    return columns


def _whitened(vectors: Vectors, directions: Vectors, ridge: float) -> Vectors:
    scatter = directions.T @ directions
    # Fewer directions than dimensions would be whitened into equidistant points, so they get a stronger ridge.
    ridge *= max(1, len(scatter) / len(directions)) ** 2
    scatter[np.diag_indices_from(scatter)] += ridge * scatter.diagonal().mean() + 1e-3
    factor = cholesky(scatter, lower=True, check_finite=False)
    return unit(solve_triangular(factor, vectors.T, lower=True, check_finite=False).T)
