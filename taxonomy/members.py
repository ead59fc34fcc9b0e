"""Sets of members as arrays, ascending by image and with each image once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from search.space import Ids, Space

ROW = np.dtype([("image", "<i8"), ("confidence", "<f4"), ("origin", "i1"), ("is_inherited", "?")])
Members = NDArray[Any]

NONE: Members = np.empty(0, ROW)
CONFIDENCE_STEP = 0.02  # a smaller change is not worth a write
COVER_CANDIDATES = 200


def of(images: ArrayLike, confidence: ArrayLike, origin: ArrayLike) -> Members:
    members = np.zeros(np.size(images), ROW)
    members["image"], members["confidence"], members["origin"] = images, np.round(np.asarray(confidence), 3), origin
    return union([members])


def union(parts: Iterable[Members]) -> Members:
    """Each image keeps its highest confidence and its strongest origin, its own before an inherited one."""
    rows = np.concatenate([NONE, *parts])
    rows = rows[np.lexsort((rows["is_inherited"], -rows["origin"], rows["image"]))]
    first = np.unique(rows["image"], return_index=True)[1]
    members = rows[first]
    members["confidence"] = np.maximum.reduceat(rows["confidence"], first)
    return members


def within(members: Members, images: Ids | None) -> Members:
    return members if images is None else members[np.isin(members["image"], images)]


def without(members: Members, images: ArrayLike) -> Members:
    return members[~np.isin(members["image"], images)]


def differing(before: Members, after: Members, step: float = 1e-4) -> Ids:
    """The images that came, went or changed."""
    common, old, new = np.intersect1d(before["image"], after["image"], assume_unique=True, return_indices=True)
    same = abs(before["confidence"][old] - after["confidence"][new]) < step
    for column in ("origin", "is_inherited"):
        same &= before[column][old] == after[column][new]
    return np.setdiff1d(np.union1d(before["image"], after["image"]), common[same], assume_unique=True)


def surest(members: Members, count: int) -> Ids:
    return members["image"][np.lexsort((-members["confidence"], -members["origin"]))[:count]]


def typical(images: Ids, space: Space, count: int) -> Ids:
    """Of the indexed ones, each next is the one that best stands for those that the earlier ones do not."""
    if not len(images := images[space.holds(images)]):
        return images
    vectors = space.centred(images)
    likeness, covered = vectors @ vectors.T, np.full(len(images), -1, np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(images))):
        coverage = np.maximum(likeness, covered).sum(axis=1)
        coverage[chosen] = -np.inf
        chosen.append(int(np.argmax(coverage)))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return images[chosen]


def cover(members: Members, space: Space) -> int | None:
    """The most typical of the surest members."""
    return next(iter(typical(surest(members, COVER_CANDIDATES), space, 1).tolist()), None)
