"""Where a picture's colours lie, and how far that is from a painting."""

from itertools import product

import numpy as np
from PIL import Image

from search.looks import colours
from search.space import Vectors

CELLS = 8
FINE = 4  # a painting's pixels to a cell
SHIFTS = (0, -2, 2, -4, 4)  # in those pixels: up to an eighth of the side
SHIFT_COST = 0.00005  # for each squared pixel


def describe(picture: Image.Image) -> Vectors:
    """Each cell's colour and that colour's squared length, so that a squared distance is an inner product. (256,)"""
    cells = colours.points(np.asarray(picture.resize((CELLS, CELLS), Image.Resampling.BOX)))
    return np.dstack([cells, (cells**2).sum(axis=-1)]).ravel()


def probe_of(described: Vectors) -> Vectors:
    """For (n, 256) pictures, queries whose inner product with `describe` falls with the distance from them."""
    cells = described.reshape(len(described), -1, 4)
    return (cells * [2, 2, 2, 0] - [0, 0, 0, 1]).reshape(len(described), -1).astype(np.float32)


def probes(painting: Image.Image) -> tuple[Vectors, Vectors]:
    """For each shift of an RGBA painting, the unshifted first: a query (s, 256) and an offset (s,).

    `describe(picture) @ query + offset` is minus the mean squared distance over the painted part.
    """
    side, margin = CELLS * FINE, max(SHIFTS)
    pixels = np.asarray(painting.resize((side, side), Image.Resampling.BOX), np.float32) / [1, 1, 1, 255]
    layers = np.pad(np.dstack([pixels[..., :3] * pixels[..., 3:], pixels[..., 3]]), [(margin, margin)] * 2 + [(0, 0)])
    queries, offsets = [], []
    for down, across in product(SHIFTS, SHIFTS):
        window = layers[margin + down :, margin + across :][:side, :side]
        cells = window.reshape(CELLS, FINE, CELLS, FINE, 4).sum(axis=(1, 3))
        if (paint := cells[..., 3:]).sum() > layers[..., 3].sum() / 2:
            wanted, weights = colours.points(cells[..., :3] / np.maximum(paint, 1e-6)), paint / paint.sum()
            queries.append(np.dstack([2 * weights * wanted, -weights]).ravel())
            offsets.append(-(weights * wanted**2).sum() - SHIFT_COST * (down**2 + across**2))
    return np.array(queries, np.float32), np.array(offsets, np.float32)
