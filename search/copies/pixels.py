"""Whether two pictures are one, resized or compressed again. Two photos of one thing are not."""

import numpy as np
from PIL import Image

LONGEST = 256
# On corel and grocery, copies reach 1.3, 7 and 0.8, and different photos start at 11 on the first.
DETAIL, HUE, CAST = 1.8, 12, 2
SHAPE = 0.02


def are_copies(first: Image.Image, second: Image.Image) -> bool:
    """They must agree in every small patch, to within what compression does to a patch of that contrast."""
    from scipy.ndimage import gaussian_filter, uniform_filter

    smaller = np.minimum(first.size, second.size)
    if abs(np.log(first.width * second.height / (first.height * second.width))) > SHAPE + 1 / smaller.min():
        return False
    width, height = np.maximum(smaller * min(1, LONGEST / smaller.max()), 1).round().astype(int).tolist()
    a, b = (
        np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS).convert("YCbCr"), np.float32)
        for picture in (first, second)
    )
    difference, luma = a - b, (a[..., 0] + b[..., 0]) / 2
    error = np.sqrt(np.abs(uniform_filter(gaussian_filter(difference[..., 0], 1.2) ** 2, 7)))
    contrast = np.sqrt(np.abs(uniform_filter(luma**2, 9) - uniform_filter(luma, 9) ** 2))
    return bool(
        (error / (4 + 0.15 * contrast)).max() <= DETAIL
        and np.abs(gaussian_filter(difference[..., 1:], (4, 4, 0))).max() <= HUE
        and np.abs(difference.mean(axis=(0, 1))).max() <= CAST
    )
