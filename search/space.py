"""The view of a library's vectors that all the mathematics works on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Vectors = NDArray[np.float32]
Mask = NDArray[np.bool_]

NO_IDS: Ids = np.empty(0, np.int64)


def unit(vectors: Vectors) -> Vectors:
    """Scales each row to length 1. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """Positions of the `count` highest scores along the last axis, highest first."""
    if count >= scores.shape[-1]:
        return np.argsort(-scores, axis=-1, kind="stable")
    top = np.argpartition(-scores, count, axis=-1)[..., :count]
    order = np.argsort(-np.take_along_axis(scores, top, axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(top, order, axis=-1)


class Space(Protocol):
    """The indexed images of one scope, by image id.

    A million vectors are 3 GB, so callers find candidates with `nearest` or `sample` and fetch only those.
    """

    @property
    def ids(self) -> Ids:
        """Every image, ascending."""

    @property
    def mean(self) -> Vectors:
        """The library's centring mean, (d,). It moves as the library grows."""

    def holds(self, ids: Ids) -> Mask: ...

    def vectors(self, ids: Ids) -> Vectors:
        """Unit vectors as the model gave them, (n, d): compare these with a text's."""

    def centred(self, ids: Ids) -> Vectors:
        """Unit vectors after the mean is taken off, (n, d): compare these with each other."""

    def nearest(self, queries: Vectors, count: int) -> Ids:
        """For each of (q, d) queries, up to `count` images by falling inner product with `vectors`. One scan."""

    def sample(self, count: int, rng: np.random.Generator) -> Ids:
        """Up to `count` different images at random."""


@dataclass(frozen=True, eq=False)
class ExactSpace:
    """A `Space` that scans a matrix. Rows may be in any order, and `visible` hides some without a copy."""

    row_ids: Ids
    matrix: Vectors
    mean: Vectors
    visible: Mask | None = field(default=None)

    @classmethod
    def of(cls, matrix: Vectors, ids: Ids | None = None) -> "ExactSpace":
        """Rows numbered from 0 unless `ids` are given, centred on their own mean."""
        return cls(
            np.arange(len(matrix)) if ids is None else ids, matrix, centring_mean(matrix.sum(axis=0), len(matrix))
        )

    @cached_property
    def _rows(self) -> NDArray[np.intp]:
        rows = np.arange(len(self.row_ids)) if self.visible is None else np.flatnonzero(self.visible)
        return rows[np.argsort(self.row_ids[rows], kind="stable")]

    @cached_property
    def ids(self) -> Ids:
        return self.row_ids[self._rows]

    def within(self, ids: Ids) -> "ExactSpace":
        """The same vectors and mean, showing only those of `ids` that this space shows."""
        visible = np.zeros(len(self.row_ids), bool)
        visible[self._rows[np.searchsorted(self.ids, ids[self.holds(ids)])]] = True
        return ExactSpace(self.row_ids, self.matrix, self.mean, visible)

    def holds(self, ids: Ids) -> Mask:
        if not len(self.ids):
            return np.zeros(np.shape(ids), bool)
        return np.asarray(self.ids.take(np.searchsorted(self.ids, ids), mode="clip") == ids)

    def vectors(self, ids: Ids) -> Vectors:
        if not self.holds(ids).all():
            raise KeyError(f"Images outside this space: {ids[~self.holds(ids)][:5]}")
        return self.matrix[self._rows[np.searchsorted(self.ids, ids)]]

    def centred(self, ids: Ids) -> Vectors:
        return unit(self.vectors(ids) - self.mean)

    def nearest(self, queries: Vectors, count: int) -> Ids:
        queries = np.asarray(queries, np.float32)
        if len(self._rows) * 8 < len(self.matrix):
            scores = queries @ self.matrix[self._rows].T
        else:
            scores = (queries @ self.matrix.T)[:, self._rows]
        return self.ids[best(scores, count)]

    def sample(self, count: int, rng: np.random.Generator) -> Ids:
        return rng.choice(self.ids, min(count, len(self.ids)), replace=False)


def centring_mean(total: Vectors, count: int) -> Vectors:
    """Shrunk a little towards zero, so that the images of a tiny library do not centre to nothing."""
    return np.asarray(total / (count + 1), np.float32)
