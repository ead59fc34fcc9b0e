"""Steps that several descriptors share."""

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image, Resampling

Values = NDArray[np.floating]
Bins = NDArray[np.integer]

LONG_SIDE = 128
SHORT_SIDE = 16  # at least, so that every offset and window fits


def shrunk(picture: Image) -> Image:
    """The picture at the working size, so that a distance in pixels means the same in every picture."""
    scale = LONG_SIDE / max(picture.size)
    width, height = (max(round(side * scale), SHORT_SIDE) for side in picture.size)
    return picture.resize((width, height), Resampling.BOX)


def grey(picture: Image) -> Values:
    """Luma from 0 to 1, (h, w)."""
    return np.asarray(picture.convert("L"), np.float32) / 255


def shares(bins: Bins, count: int) -> Values:
    """The share of the pixels in each of `count` bins."""
    return np.bincount(bins.ravel(), minlength=count) / bins.size


def coherent_shares(bins: Bins, count: int, least: float) -> Values:
    """Shares by bin, (2, count): of the pixels in connected regions that cover `least` of the picture, and the rest."""
    from skimage.measure import label

    regions = label(bins, background=-1, connectivity=2)
    scattered = np.bincount(regions.ravel())[regions] < least * bins.size
    return shares(bins + count * scattered, 2 * count).reshape(2, count)
