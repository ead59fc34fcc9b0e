"""Colour descriptors. Each takes an RGB picture at the working size and is linear in its pixels."""

import numpy as np
from PIL.Image import Image, Resampling

from search.descriptors.pixels import Bins, Values, coherent_shares, shares

BINS = 64
CORRELOGRAM_DISTANCES = (1, 3, 5, 7)
COHERENT_AREA = 0.01

# Table 1 of MUSE: hue in degrees, saturation and value in percent, weight. The ranges overlap, and the first wins.
NAMED_COLOURS = {
    "black": ((0, 360), (0, 100), (0, 3), 0.1169),
    "white": ((0, 360), (0, 15), (80, 100), 0.0202),
    "grey": ((0, 360), (0, 15), (3, 90), 0.0605),
    "brown": ((-50, 80), (2, 70), (2, 40), 0.0524),
    "orange": ((15, 50), (10, 100), (2, 100), 0.1532),
    "pink": ((-40, 30), (5, 40), (10, 100), 0.0847),
    "red": ((-40, 30), (40, 100), (10, 100), 0.1129),
    "yellow": ((20, 80), (10, 100), (8, 100), 0.0524),
    "green": ((70, 170), (10, 100), (3, 100), 0.0363),
    "blue": ((170, 260), (2, 100), (3, 100), 0.1089),
    "purple": ((260, 340), (10, 100), (3, 100), 0.2016),
}
NAMED_WEIGHTS = tuple(row[3] for row in NAMED_COLOURS.values())


def named_colours(picture: Image) -> Values:
    """The share of each of `NAMED_COLOURS`. The few pixels that no range holds are very dark, and count as black."""
    h, s, v = (np.asarray(band, np.float32) / 255 for band in picture.convert("HSV").split())
    h, s, v = h * 360, s * 100, v * 100
    inside = [
        (((h0 <= h) & (h <= h1)) | (h0 + 360 <= h)) & (s0 <= s) & (s <= s1) & (v0 <= v) & (v <= v1)
        for (h0, h1), (s0, s1), (v0, v1), _ in NAMED_COLOURS.values()
    ]
    return shares(np.argmax(inside, axis=0), len(NAMED_COLOURS))


def _binned(rgb: Bins) -> Bins:
    """Four levels a channel: bin 16 r + 4 g + b."""
    levels = rgb >> 6
    return 16 * levels[..., 0] + 4 * levels[..., 1] + levels[..., 2]


def histogram(picture: Image) -> Values:
    return shares(_binned(np.asarray(picture)), BINS)


def normalised_histogram(picture: Image) -> Values:
    """The histogram of r / (r + g + b) and its like, which the strength of the light does not change."""
    rgb = np.asarray(picture, np.int32) + 1  # so that black is a grey
    return shares(_binned(255 * rgb // (rgb[..., :1] + rgb[..., 1:2] + rgb[..., 2:])), BINS)


def autocorrelogram(picture: Image) -> Values:
    """For each distance, then each colour: the chance that a pixel so far from that colour has it too (Huang).

    The eight compass points stand for the whole ring of pixels at a distance.
    """
    bins = _binned(np.asarray(picture))
    chances = []
    for d in CORRELOGRAM_DISTANCES:
        pairs = [
            (bins[:, d:], bins[:, :-d]),
            (bins[d:], bins[:-d]),
            (bins[d:, d:], bins[:-d, :-d]),
            (bins[d:, :-d], bins[:-d, d:]),
        ]
        codes = np.concatenate([(one.astype(np.intp) * BINS + other).ravel() for one, other in pairs])
        counts = np.bincount(codes, minlength=BINS * BINS).reshape(BINS, BINS)
        chances.append(2 * counts.diagonal() / np.maximum(counts.sum(axis=0) + counts.sum(axis=1), 1))
    return np.concatenate(chances)


def coherence(picture: Image) -> Values:
    """The histogram of the pixels in large regions of one colour, then of the scattered ones (Pass and Zabih)."""
    return coherent_shares(_binned(np.asarray(picture)), BINS, COHERENT_AREA).ravel()


def layout(picture: Image) -> Values:
    """The lowest cosine coefficients of an 8 by 8 thumbnail, as in MPEG-7: six of luma and three of each chroma."""
    from scipy.fft import dctn

    cells = np.asarray(picture.resize((8, 8), Resampling.BOX).convert("YCbCr"), np.float32) / 255
    zigzag = dctn(cells, axes=(0, 1), norm="ortho")[[0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]]
    return np.concatenate([zigzag[:, 0], zigzag[:3, 1], zigzag[:3, 2]])
