"""Bring pixels of any size and mode down to a small picture, a band at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cbvir.library.formats.pixels import Pixels, Size

_BAND_PIXELS = 2_000_000


def shrunk(pixels: Pixels, size: Size) -> Image.Image:
    """A picture of `size` in mode L, LA, RGB, RGBA, CMYK or LAB."""
    width, height = pixels.size
    # Averaging blocks is cheap. It stops early enough to leave Lanczos something to sharpen.
    factor = min(64, max(1, int(max(pixels.size) / max(size) / 1.5)))
    step = max(1, _BAND_PIXELS // (width * factor)) * factor
    reduced = None
    for top in range(0, height, step):
        band = _averageable(pixels.rows(top, min(height, top + step))).reduce(factor)
        reduced = reduced or Image.new(band.mode, (band.width, -(-height // factor)))
        reduced.paste(band, (0, top // factor))
    assert reduced
    if reduced.mode == "F":
        grey = eight_bit(np.asarray(reduced), pixels.white)
        reduced = Image.fromarray(255 - grey if pixels.inverted else grey)
    return reduced.resize(size, Image.Resampling.LANCZOS, box=(0, 0, width / factor, height / factor))


def _averageable(band: Image.Image) -> Image.Image:
    if band.mode.startswith(("I", "F")):
        return Image.fromarray(np.nan_to_num(np.asarray(band, np.float32), posinf=0, neginf=0))
    if band.mode in ("CMYK", "LAB"):
        return band
    mode = "L" if band.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" if band.has_transparency_data else ""
    return band if band.mode == mode else band.convert(mode)


def eight_bit(samples: NDArray[Any], white: int | None) -> NDArray[np.uint8]:
    """Scale deep samples. With no stated white, it is the least usual one that fits: instruments put 12 bits in 16."""
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = (0, white) if white else (min(0, values.min()), values.max())
    if not white and low == 0:
        high = next((usual for usual in (1, 255, 1023, 4095, 65535) if high <= usual * 1.1), high)
    values -= low
    values *= 255 / ((high - low) or 1)
    return values.clip(0, 255, out=values).round(out=values).astype(np.uint8)
