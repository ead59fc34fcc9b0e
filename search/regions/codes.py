"""Windows as strings of bits, one for each dimension of their vectors, and the search among them."""

import functools
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from search.regions import windows
from search.space import Vectors

Codes = NDArray[np.uint64]  # the last axis holds one window's bits

NEUTRAL_PICTURES = 8
# How far a very good match at each level gets from an ordinary image towards agreeing in every bit.
FULL_AGREEMENT = np.array([0.6, 0.42, 0.22], np.float32)
# The stagings of the thing that each level's windows are compared with. A quarter is near enough to the whole for both.
STAGINGS = ([0], [0, 1], [2])


class Sees(Protocol):
    def __hash__(self) -> int: ...

    def windows(self, pictures: Sequence[Image.Image]) -> Vectors: ...


def of_pictures(encoder: Sees, pictures: Sequence[Image.Image]) -> Codes:
    """(pictures, windows, words). A bit says on which side of the origin a dimension lies."""
    return packed(np.concatenate(tuple((encoder.windows(pictures) > _origin(encoder)).swapaxes(0, 1)), axis=-1))


def of_thing(encoder: Sees, thing: Image.Image) -> Codes:
    """(levels, words), for three passes of the model."""
    return of_pictures(encoder, windows.staged(thing))[np.arange(len(windows.STAGES)), windows.STAGES]


def packed(bits: NDArray[np.bool_]) -> Codes:
    whole_words = np.pad(bits, [(0, 0)] * (bits.ndim - 1) + [(0, -bits.shape[-1] % 64)])
    return np.ascontiguousarray(np.packbits(whole_words, axis=-1)).view(np.uint64)


def signs(codes: Codes) -> Vectors:
    return np.unpackbits(np.ascontiguousarray(codes).view(np.uint8), axis=-1).astype(np.float32) * 2 - 1


def closest(codes: Codes, things: Codes) -> tuple[Vectors, NDArray[np.intp]]:
    """For (n, windows, words) images and (views, levels, words), each level's best window: (n, levels) twice.

    The first is the share of bits that differ, and the second the window.
    """
    shares, places = [], []
    for stagings, part in zip(STAGINGS, windows.LEVELS, strict=True):
        each = (np.bitwise_count(codes[:, part, None] ^ view[stagings]).sum(axis=(2, 3)) for view in things)
        differing = functools.reduce(np.minimum, each)
        shares.append(differing.min(axis=1) / (64 * codes.shape[-1] * len(stagings)))
        places.append(differing.argmin(axis=1) + part.start)
    return np.array(shares, np.float32).T, np.array(places).T


def strengths(differing: Vectors) -> Vectors:
    """For a library's (n, levels): 0 for its median image, and about 1 for a very good match.

    The smallest windows level off at 1. Among so many, some agree by chance, and must not outrank a large true match.
    """
    found = (1 - differing / np.maximum(np.median(differing, axis=0), 0.05)) / FULL_AGREEMENT
    found[:, -1] = np.tanh(found[:, -1])
    return np.asarray(found, np.float32)


@functools.lru_cache(maxsize=2)
def _origin(encoder: Sees) -> Vectors:
    """Each level's mean over pictures of nothing, so that codes depend on the model alone and never go stale."""
    seen = encoder.windows([_dead_leaves(seed) for seed in range(NEUTRAL_PICTURES)]).mean(axis=0)
    for level in windows.LEVELS:
        seen[:, level] = seen[:, level].mean(axis=1, keepdims=True)
    return seen


def _dead_leaves(seed: int) -> Image.Image:
    """Overlapping shapes of every size, whose statistics are like a photograph's.

    Stored codes rest on these pictures, and only NumPy's older generator promises the same numbers in every release.
    """
    rng, picture = np.random.RandomState(seed), Image.new("RGB", (224, 224))
    pen, base = ImageDraw.Draw(picture), rng.randint(40, 215, 3)
    for radius in np.sort(2 / np.sqrt(rng.uniform(0.0002, 1, 3000)))[::-1].tolist():
        (x, y), corners, turn = rng.uniform(0, 224, 2).tolist(), rng.randint(3, 9), rng.uniform(0, 360)
        colour = np.clip(base + rng.normal(0, 55) + rng.normal(0, 20, 3), 0, 255).astype(int).tolist()
        pen.regular_polygon((x, y, radius), corners, turn, fill=tuple(colour))
    return picture
