"""Named distances. Each takes (q, d) and (n, d) rows and returns (q, n), in time q n d."""

from collections.abc import Callable

import numpy as np

from search.space import Vectors, unit

Distance = Callable[[Vectors, Vectors], Vectors]


def _l1(queries: Vectors, rows: Vectors) -> Vectors:
    from scipy.spatial.distance import cdist

    return cdist(queries, rows, "cityblock").astype(np.float32)


def _l2(queries: Vectors, rows: Vectors) -> Vectors:
    from scipy.spatial.distance import cdist

    return cdist(queries, rows).astype(np.float32)


def _cosine(queries: Vectors, rows: Vectors) -> Vectors:
    return np.maximum(1 - unit(queries) @ unit(rows).T, 0)


def _chi_squared(queries: Vectors, rows: Vectors) -> Vectors:
    """Meant for histograms. Magnitudes in the denominator keep it defined for other descriptors."""
    sizes = np.abs(rows) + 1e-12
    each = [((rows - query) ** 2 / (sizes + np.abs(query))).sum(axis=1) / 2 for query in queries]
    return np.array(each, np.float32).reshape(len(queries), len(rows))


DISTANCES: dict[str, Distance] = {"l1": _l1, "l2": _l2, "cosine": _cosine, "chi-squared": _chi_squared}
