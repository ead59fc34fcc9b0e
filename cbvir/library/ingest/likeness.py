"""Whether one picture is an edit of another. In doubt it is not: a lost link costs less than a wrong one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Array = NDArray[np.float64]

SIDE = 96
LEAST_AGREEMENT = 0.9
SMALLEST_CROP = 0.4  # of the area
FLAT = 0.15  # grey levels from one pixel to the next
SAME_COLOUR = 3
SAME_HUE = 30


class Picture(NamedTuple):
    thumbnail: Image.Image
    width: int  # of the original
    height: int


def is_edit(old: Picture, new: Picture) -> bool:
    """True if their edges line up after a change of tone, of size, a quarter turn or a crop."""
    return any(_agree(first, second) for first, second in _alignments(old, new))


def _alignments(old: Picture, new: Picture) -> Iterator[tuple[Image.Image, Image.Image]]:
    for turns in range(4):
        yield old.thumbnail, new.thumbnail.rotate(90 * turns, expand=True)
    for whole, part in ((old, new), (new, old)):
        across, down = part.width / whole.width, part.height / whole.height
        if max(across, down) <= 1 and SMALLEST_CROP <= across * down < 1:
            yield _best_window(whole.thumbnail, part.thumbnail, across, down), part.thumbnail


def _best_window(whole: Image.Image, part: Image.Image, across: float, down: float) -> Image.Image:
    width, height = max(round(whole.width * across), 1), max(round(whole.height * down), 1)
    large, small = _edges(whole), _edges(part.resize((width, height)))
    shape = large.shape[1:]
    overlap = np.fft.irfft2(np.fft.rfft2(large) * np.fft.rfft2(small, shape).conj(), shape).sum(axis=0)
    fitting = overlap[: whole.height - height + 1, : whole.width - width + 1]
    top, left = map(int, np.unravel_index(fitting.argmax(), fitting.shape))
    return whole.crop((left, top, left + width, top + height))


def _agree(first: Image.Image, second: Image.Image) -> bool:
    first, second = (picture.resize((SIDE, SIDE), Image.Resampling.BOX) for picture in (first, second))
    a, b = _edges(first), _edges(second)
    if min(a.std(), b.std()) < FLAT:
        return bool(np.abs(np.asarray(first, float) - np.asarray(second, float)).max() <= SAME_COLOUR)
    return bool((a * b).sum() >= LEAST_AGREEMENT * np.linalg.norm(a) * np.linalg.norm(b)) and _same_hues(first, second)


def _same_hues(first: Image.Image, second: Image.Image) -> bool:
    """The same shirt in red and in blue is two pictures. A black-and-white version has no hues to differ."""
    a, b = (np.asarray(picture.convert("YCbCr"), float)[..., 1:] - 128 for picture in (first, second))
    if min(np.abs(a).max(), np.abs(b).max()) <= SAME_COLOUR:
        return True
    return bool(np.quantile(np.linalg.norm(a - b, axis=-1), 0.95) <= SAME_HUE)


def _edges(picture: Image.Image) -> Array:
    """Shape (2, height, width). Slopes are compressed, so that a shared frame does not outweigh what it holds."""
    grey = np.asarray(picture.convert("L").filter(ImageFilter.GaussianBlur(0.7)), float)
    slopes = np.stack([np.diff(grey, axis=0, append=grey[-1:]), np.diff(grey, axis=1, append=grey[:, -1:])])
    return slopes / np.sqrt(1 + np.abs(slopes) / 4)
