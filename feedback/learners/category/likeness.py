"""How alike the images of one pool are, once what varies between close neighbours is discounted."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from search.space import Vectors, best

NEIGHBOURS = 8
RIDGE = 5.0  # in mean eigenvalues of the neighbours' scatter
NEIGHBOUR_WEIGHT = 1.5  # of all an image's neighbours together, against 1 for itself
FALL = 3.0


def closeness(cosines: Vectors) -> Vectors:
    """A radial basis function of unit vectors: 1 for the same image, near 0 for an unrelated one."""
    return np.exp(FALL * (cosines - 1))


def steadied(vectors: Vectors) -> Vectors:
    """The (n, n) cosines of (n, d) vectors after whitening the differences between neighbours. O(n²d + n³).

    Neighbours mostly show the same thing, so they differ by angle, light and background. With R the differences,
    the inner product becomes x (RᵀR + ridge)⁻¹ y, which Woodbury's identity gives without a d-by-d matrix.
    """
    products = vectors @ vectors.T
    differences = _with_neighbours(products, -1)
    across = differences @ products
    scatter = differences @ across.T
    scatter[np.diag_indices_from(scatter)] += RIDGE * np.trace(scatter) / vectors.shape[1] + 1e-3
    explained = solve_triangular(
        cholesky(scatter, lower=True, check_finite=False), across, lower=True, check_finite=False
    )
    return _cosines(products - explained.T @ explained)


def smoothed(cosines: Vectors) -> Vectors:
    """The cosines after each image has moved towards its neighbours, so that a mark speaks for its group. O(n²)."""
    blend = _with_neighbours(cosines, NEIGHBOUR_WEIGHT)
    return _cosines(blend @ (blend @ cosines).T)


def _with_neighbours(products: Vectors, weight: float) -> csr_array:
    """The (n, n) matrix that adds to each image so many times the mean of its nearest others.

    In a small pool few others are near.
    """
    size = len(products)
    count = min(NEIGHBOURS, size // NEIGHBOURS)
    columns = best(products, count + 1)
    columns[:, 0] = np.arange(size)
    values = np.tile(np.array([1, *[weight / max(count, 1)] * count], np.float32), size)
    return csr_array((values, columns.ravel(), np.arange(size + 1) * (count + 1)), (size, size))


def _cosines(products: Vectors) -> Vectors:
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    return np.asarray(products / lengths / lengths[:, None], np.float32)
