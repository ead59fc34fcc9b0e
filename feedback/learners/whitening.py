"""Discounting some directions in an inner product, without a d-by-d matrix."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from search.space import Vectors


def discounted(scatter: Vectors, projected: Vectors, ridge: float, dimensions: int) -> Vectors:
    """The parts P, (m, n), for which XXᵀ - PᵀP is proportional to X (RᵀR + rI)⁻¹ Xᵀ, by Woodbury's identity.

    R holds m directions and X holds n vectors. `scatter` is RRᵀ, `projected` is RXᵀ, and r is `ridge` times the mean
    eigenvalue of RᵀR. O(m³ + m²n).
    """
    floor = ridge * np.trace(scatter) / dimensions + 1e-3
    factor = cholesky(scatter + floor * np.eye(len(scatter), dtype=np.float32), lower=True, check_finite=False)
    return solve_triangular(factor, projected, lower=True, check_finite=False)
