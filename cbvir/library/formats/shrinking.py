"""Bring pixels of any size and mode down to a small picture, a band at a time."""

import numpy as np
from PIL import Image

from cbvir.library.formats.sources.base import Pixels, Size

_BAND_PIXELS = 2_000_000


def shrunk(pixels: Pixels, size: Size) -> Image.Image:
    """A picture of `size` in mode L, LA, RGB, RGBA, CMYK or LAB."""
    width, height = pixels.size
    # Averaging blocks is cheap. It stops early enough to leave Lanczos something to sharpen.
    factor = max(1, int(max(pixels.size) / max(size) / 1.5))
    step = max(1, _BAND_PIXELS // (width * factor)) * factor
    reduced = None
    for top in range(0, height, step):
        band = _averageable(pixels.rows(top, min(height, top + step))).reduce(factor)
        reduced = reduced or Image.new(band.mode, (band.width, -(-height // factor)))
        reduced.paste(band, (0, top // factor))
    assert reduced
    if reduced.mode == "F":
        reduced = _eight_bit(reduced, pixels.white)
    return reduced.resize(size, Image.Resampling.LANCZOS, box=(0, 0, width / factor, height / factor))


def _averageable(band: Image.Image) -> Image.Image:
    if band.mode.startswith(("I", "F")):
        return Image.fromarray(np.nan_to_num(np.asarray(band, np.float32), posinf=0, neginf=0))
    if band.mode in ("CMYK", "LAB"):
        return band
    mode = "L" if band.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" if band.has_transparency_data else ""
    return band if band.mode == mode else band.convert(mode)


def _eight_bit(grey: Image.Image, white: int | None) -> Image.Image:
    """Scale deep grey. Instruments put 8 to 12 bits in 16, and floats have no fixed range."""
    values = np.asarray(grey)
    low, high = min(0.0, float(values.min())), float(values.max())
    usual = (1.0, 255, 1023, 4095, 65535) if white is None else (white,)
    high = next((level for level in usual if high <= level * 1.1), high) if low == 0 else max(high, 0)
    return Image.fromarray(((values - low) * (255 / (high - low))).round().clip(0, 255).astype(np.uint8))
