"""Edge descriptors. Angles are those of the gradient, anticlockwise from "brighter to the right"."""

import numpy as np
from PIL.Image import Image

from search.descriptors.pixels import Bins, Values, coherent_shares, grey, shares

ORIENTATIONS = 12
EDGE_STEP = 0.1  # the least change of luma that is an edge
COHERENT_AREA = 0.002

_SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]) / 4
_DIAGONAL_SOBEL = np.array([[0, 1, 2], [-1, 0, 1], [-2, -1, 0]]) / 4


def _responses(picture: Image, *kernels: Values) -> list[Values]:
    from scipy.ndimage import correlate

    luma = grey(picture)
    return [correlate(luma, kernel, mode="nearest") for kernel in kernels]


def sobel_directions(picture: Image) -> Values:
    """The share of pixels where the Sobel operator turned to 0, 45, ... 315 degrees finds an edge (MUSE, 4.6.1)."""
    half = np.array(_responses(picture, _SOBEL, _DIAGONAL_SOBEL, np.rot90(_SOBEL), np.rot90(_DIAGONAL_SOBEL)))
    return (np.concatenate([half, -half]) > EDGE_STEP).mean(axis=(1, 2))


def orientations(picture: Image) -> Bins:
    """Each pixel's bin of 15 degrees, whichever side is brighter, or `ORIENTATIONS` where there is no edge."""
    right, up = _responses(picture, _SOBEL, np.rot90(_SOBEL))
    bins = np.rint(np.arctan2(up, right) * (ORIENTATIONS / np.pi)).astype(np.intp) % ORIENTATIONS
    return np.where(right**2 + up**2 > EDGE_STEP**2, bins, ORIENTATIONS)


def histogram(picture: Image) -> Values:
    """The share of pixels at each orientation, and last the share that is no edge."""
    return shares(orientations(picture), ORIENTATIONS + 1)


def coherence(picture: Image) -> Values:
    """The shares by orientation of the pixels on long straight edges, then of those on short ones."""
    return coherent_shares(orientations(picture), ORIENTATIONS + 1, COHERENT_AREA)[:, :-1].ravel()
