"""Colours as points whose distances follow the eye, and colours by name."""

import re

import numpy as np
from numpy.typing import ArrayLike

from search.space import Vectors

Colour = tuple[int, int, int]

# As photographs show them. No sky is as blue as a screen's pure blue.
NAMED: dict[str, Colour] = {
    "red": (200, 35, 35),
    "orange": (230, 125, 35),
    "yellow": (235, 205, 55),
    "green": (75, 130, 55),
    "teal": (40, 145, 150),
    "blue": (70, 120, 200),
    "purple": (125, 70, 160),
    "pink": (230, 135, 170),
    "brown": (120, 80, 50),
    "beige": (210, 185, 150),
    "white": (245, 245, 245),
    "grey": (128, 128, 128),
    "black": (15, 15, 15),
}

# Björn Ottosson's Oklab, from linear sRGB.
_TO_CONES = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_TO_OKLAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80868]])
HUE_WEIGHT, HALF_VIVID = 0.5, 0.1


def points(rgb: ArrayLike) -> Vectors:
    """(..., 3) from 0 to 255, to Oklab with strong colours drawn in: people recall a hue, not how vivid it was."""
    levels = np.asarray(rgb, np.float32) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    lab = np.cbrt(linear @ _TO_CONES.T) @ _TO_OKLAB.T
    lab[..., 0] -= 0.5
    lab[..., 1:] *= HUE_WEIGHT / (HALF_VIVID + np.linalg.norm(lab[..., 1:], axis=-1, keepdims=True))
    return lab.astype(np.float32)


def colour_of(text: str) -> Colour:
    """Raises `ValueError` with a sentence."""
    name = text.strip().lower().replace("gray", "grey")
    if re.fullmatch(r"#[0-9a-f]{6}", name):
        red, green, blue = bytes.fromhex(name[1:])
        return red, green, blue
    if name not in NAMED:
        raise ValueError(f"{text!r} is not a colour. Write it like #3366cc, or as one of: {', '.join(NAMED)}.")
    return NAMED[name]
