"""Which way a picture's strong edges run, in each part of it. A drawn line has the same edges as what it outlines."""

import numpy as np
from PIL import Image, ImageFilter

from search.space import Vectors, unit

SIDE, CELLS, DIRECTIONS = 96, 7, 4

# Cells overlap, so that a line a little out of place still counts.
_POOLING = np.exp(-((((np.arange(SIDE) + 0.5) * CELLS / SIDE - 0.5 - np.arange(CELLS)[:, None]) / 0.8) ** 2))
_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS


def describe(picture: Image.Image) -> Vectors:
    """A unit vector, (196,), or zeros for a picture without edges."""
    small = picture.resize((SIDE, SIDE), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(1))
    down, across = np.gradient(np.asarray(small, np.float32), axis=(0, 1))
    # Squaring doubles each slope's angle, so that the two sides of a line agree, and texture cancels out in a cell.
    doubled = ((across + 1j * down) ** 2).sum(axis=-1)
    doubled /= np.sqrt(np.abs(doubled)) + 1
    strengths = np.maximum((doubled * np.exp(-1j * _ANGLES)[:, None, None]).real, 0)
    cells = _POOLING @ strengths @ _POOLING.T
    cells = np.sqrt(cells - cells.min(axis=0) / 2)
    return unit((cells - cells.mean()).ravel())
