"""Texture descriptors of a picture's luma."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from search.descriptors import edges
from search.descriptors.pixels import LONG_SIDE, Values, grey

ANGLES = tuple(np.arange(4) * np.pi / 4)
GREY_LEVELS = 32
CO_OCCURRENCE_DISTANCES = (1, 3, 5, 8, 12)
TAMURA_WINDOWS = (1, 2, 4, 8, 16)
GABOR_FREQUENCIES = (0.1, 0.2, 0.4)  # cycles a pixel
_GABOR_SIDE = LONG_SIDE + 32  # room for the widest kernel, so that opposite borders do not meet


def co_occurrence(picture: Image) -> Values:
    """Equation 6 of MUSE, the mean squared difference of grey levels, for five distances by four angles."""
    from skimage.feature import graycomatrix, graycoprops

    levels = np.asarray(picture.convert("L")) // (256 // GREY_LEVELS)
    return graycoprops(graycomatrix(levels, CO_OCCURRENCE_DISTANCES, ANGLES, GREY_LEVELS), "contrast").ravel()


def tamura(picture: Image) -> Values:
    """Coarseness in pixels, contrast, and directionality from 0 to 1 (Tamura, Mori and Yamawaki)."""
    luma = grey(picture).astype(np.float64)
    squares = (luma - luma.mean()) ** 2
    contrast = squares.mean() / max((squares**2).mean() ** 0.25, 1e-6)  # the deviation over the kurtosis' 4th root
    at_angle = edges.histogram(picture)[:-1]
    directionality = (at_angle**2).sum() / max(at_angle.sum() ** 2, 1e-12)
    return np.array([_coarseness(luma), contrast, directionality])


def _coarseness(luma: Values) -> float:
    """The mean, over the pixels, of the window size at which the windows on either side differ most."""
    from scipy.ndimage import uniform_filter

    differences = []
    for size in TAMURA_WINDOWS:
        means = np.pad(uniform_filter(luma, size), (size // 2, size - size // 2), "edge")
        inner = slice(size // 2, size // 2 - size)
        across = np.abs(means[inner, size:] - means[inner, :-size])
        down = np.abs(means[size:, inner] - means[:-size, inner])
        # The slight favour gives a tie to the larger window.
        differences.append(np.maximum(across, down) + 1e-6 * size)
    return float(np.take(TAMURA_WINDOWS, np.argmax(differences, axis=0)).mean())


@cache
def _gabor_spectra() -> NDArray[np.complex64]:
    from scipy.fft import fft2
    from skimage.filters import gabor_kernel

    spectra = []
    for frequency in GABOR_FREQUENCIES:
        for angle in ANGLES:
            kernel = gabor_kernel(frequency, angle)
            placed = np.pad(kernel, [(0, _GABOR_SIDE - side) for side in kernel.shape])
            spectra.append(fft2(np.roll(placed, [-(side // 2) for side in kernel.shape], axis=(0, 1))))
    return np.array(spectra, np.complex64)


def gabor(picture: Image) -> Values:
    """The mean response to three frequencies by four angles, then the deviations (Manjunath and Ma)."""
    from scipy.fft import fft2, ifft2

    luma = grey(picture)
    (height, width), margin = luma.shape, (_GABOR_SIDE - LONG_SIDE) // 2
    padded = np.pad(luma - luma.mean(), [(margin, _GABOR_SIDE - margin - side) for side in luma.shape], "reflect")
    filtered = ifft2(fft2(padded) * _gabor_spectra(), overwrite_x=True)
    responses = np.abs(filtered[:, margin : margin + height, margin : margin + width])
    return np.concatenate([responses.mean(axis=(1, 2)), responses.std(axis=(1, 2))])
