"""How much of each colour a picture holds."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from PIL import Image

from search.looks import colours
from search.space import Vectors, unit

LEVELS = 6
SIDE = 48
TOLERANCE = 0.2  # the distance at which a pixel counts half for a colour
EXCESS_COST = 0.25

_BINS = colours.points(list(product(np.linspace(0, 255, LEVELS), repeat=3)))


def describe(picture: Image.Image) -> Vectors:
    """The roots of the shares of 216 colours. A pixel is split among the eight colours around it."""
    levels = np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BOX), np.float32).reshape(-1, 3, 1) / 255
    red, green, blue = np.maximum(1 - np.abs(levels * (LEVELS - 1) - np.arange(LEVELS)), 0).transpose(1, 0, 2)
    shares = (red[:, :, None] * green[:, None]).reshape(SIDE**2, -1).T @ blue / SIDE**2
    return np.sqrt(shares.ravel()).astype(np.float32)


class Palette:
    """Shares add up to 1 at most. Whatever they leave may be any colour."""

    def __init__(self, wanted: Sequence[colours.Colour], shares: Sequence[float]) -> None:
        distances = np.linalg.norm(colours.points(wanted)[:, None] - _BINS, axis=-1)
        near = 1 / (1 + (distances / TOLERANCE) ** 6)
        self._counts_for = near / np.maximum(near.sum(axis=0), 1)  # (colours, bins)
        self._shares = np.array(shares, np.float32)

    @property
    def probe(self) -> Vectors:
        return np.sqrt(self._shares) @ unit(self._counts_for)

    def scores(self, described: Vectors) -> Vectors:
        """1 for just these shares, and 0 for none of these colours."""
        held = described**2 @ self._counts_for.T
        excess = np.maximum(held - self._shares, 0).sum(axis=1)
        return np.minimum(held, self._shares).sum(axis=1) / self._shares.sum() - EXCESS_COST * excess
