"""How alike the images of one pool are, once what varies between close neighbours is discounted."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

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
    differences = np.eye(len(vectors), dtype=np.float32) - _neighbour_means(products)
    across = differences @ products
    scatter = across @ differences.T
    scatter[np.diag_indices_from(scatter)] += RIDGE * np.trace(scatter) / vectors.shape[1] + 1e-3
    explained = solve_triangular(cholesky(scatter, lower=True), across, lower=True)
    return _cosines(products - explained.T @ explained)


def smoothed(cosines: Vectors) -> Vectors:
    """The cosines after each image has moved towards its neighbours, so that a mark speaks for its group. O(n³)."""
    blend = np.eye(len(cosines), dtype=np.float32) + NEIGHBOUR_WEIGHT * _neighbour_means(cosines)
    return _cosines(blend @ cosines @ blend.T)


def _neighbour_means(products: Vectors) -> Vectors:
    """The (n, n) matrix that averages over each image's nearest others. In a small pool few others are near."""
    count = min(NEIGHBOURS, len(products) // NEIGHBOURS)
    means = np.zeros_like(products)
    np.put_along_axis(means, best(products, count + 1)[:, 1:], 1 / max(count, 1), axis=1)
    return means


def _cosines(products: Vectors) -> Vectors:
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    return np.asarray(products / lengths / lengths[:, None], np.float32)
