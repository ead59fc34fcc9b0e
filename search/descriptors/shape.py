"""Shape without segmentation."""

import numpy as np
from PIL.Image import Image

from search.descriptors.pixels import Values, grey

_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])  # of Hu's invariants as polynomials in the moments


def moment_invariants(picture: Image) -> Values:
    """Hu's seven invariants of whatever differs from the border's grey: blind to position, size and rotation.

    Taking each one's root brings them to one scale and, unlike a logarithm, is calm near zero.
    """
    from skimage.measure import moments_central, moments_hu, moments_normalized

    luma = grey(picture).astype(np.float64)
    figure = np.abs(luma - np.median(np.concatenate([luma[0], luma[-1], luma[:, 0], luma[:, -1]])))
    if not figure.any():
        return np.zeros(len(_DEGREES))
    invariants = moments_hu(moments_normalized(moments_central(figure / figure.max())))
    return np.sign(invariants) * np.abs(invariants) ** (1 / _DEGREES)
