"""The view of a library's vectors that all the mathematics works on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Vectors = NDArray[np.float32]
Mask = NDArray[np.bool_]

NO_IDS: Ids = np.empty(0, np.int64)


def unit(vectors: NDArray[np.floating]) -> Vectors:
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


def chunks(ids: Ids, size: int = 1024) -> Iterator[Ids]:
    """By default, so few that their vectors stay in the processor's cache while they are scored."""
    return sliced(ids, size)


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

    def within(self, ids: Ids) -> "Space":
        """The same vectors and mean, showing only those of `ids` that this space shows."""

    def amended(self, *, less: Ids = NO_IDS, more: Ids = NO_IDS) -> "Space":
        """Without `less`, and then with `more`, which the caller knows that the person may see."""


def looked_up(flags: Mask, ids: Ids) -> Mask:
    """`flags[ids]`, and False for an id past either end."""
    ids = np.asarray(ids, np.int64)
    inside = (ids >= 0) & (ids < len(flags))
    found = np.zeros(ids.shape, bool)
    found[inside] = flags[ids[inside]]
    return found


def lengthened(values: NDArray[Any], length: int, filler: Any = 0) -> NDArray[Any]:
    """A copy with at least that length."""
    return np.concatenate([values, np.full(max(0, length - len(values)), filler, values.dtype)])


@dataclass(frozen=True, eq=False)
class ExactSpace:
    """A `Space` that scans a matrix. Its views share the rows, and differ in a mask."""

    matrix: Vectors
    mean: Vectors
    # Both by image id.
    row_of: Ids  # -1 for none
    shown: Mask

    @classmethod
    def of(cls, matrix: Vectors, ids: Ids | None = None) -> Self:
        """Rows numbered from 0 unless `ids` are given, centred on their own mean."""
        ids = np.arange(len(matrix)) if ids is None else np.asarray(ids, np.int64)
        row_of = np.full(ids.max(initial=-1) + 1, -1)
        row_of[ids] = np.arange(len(ids))
        return cls(matrix, centring_mean(matrix.sum(axis=0), len(matrix)), row_of, row_of >= 0)

    @cached_property
    def ids(self) -> Ids:
        return np.flatnonzero(self.shown)

    def masked(self, allowed: Mask) -> Self:
        """`within`, for flags by image id."""
        return replace(self, shown=self.shown & lengthened(allowed, len(self.shown))[: len(self.shown)])

    def within(self, ids: Ids) -> Self:
        shown = np.zeros(len(self.shown), bool)
        shown[ids[self.holds(ids)]] = True
        return replace(self, shown=shown)

    def amended(self, *, less: Ids = NO_IDS, more: Ids = NO_IDS) -> Self:
        less, more = np.setdiff1d(less[self.holds(less)], more), more[~self.holds(more) & (more < len(self.shown))]
        if not (len(less) or len(more)):
            return self
        shown = self.shown.copy()
        shown[less], shown[more] = False, self.row_of[more] >= 0
        return replace(self, shown=shown)

    def holds(self, ids: Ids) -> Mask:
        return looked_up(self.shown, ids)

    def vectors(self, ids: Ids) -> Vectors:
        if not (held := self.holds(ids)).all():
            raise KeyError(f"Images outside this space: {ids[~held][:5]}")
        return self._rows(self.row_of[np.asarray(ids, np.int64)])

    def _rows(self, rows: Ids) -> Vectors:
        return self.matrix[rows]

    def centred(self, ids: Ids) -> Vectors:
        return unit(self.vectors(ids) - self.mean)

    def nearest(self, queries: Vectors, count: int) -> Ids:
        queries, rows = np.asarray(queries, np.float32), self.row_of[self.ids]
        if not len(rows):
            return np.empty((len(queries), 0), np.int64)
        is_sparse = len(rows) * 4 < len(self.matrix)
        scores = self.matrix[rows] @ queries.T if is_sparse else (self.matrix @ queries.T)[rows]
        return self.ids[best(np.ascontiguousarray(scores.T), count)]

    def sample(self, count: int, rng: np.random.Generator) -> Ids:
        return rng.choice(self.ids, min(count, len(self.ids)), replace=False)


def centring_mean(total: Vectors, count: int) -> Vectors:
    """Shrunk a little towards zero, so that the images of a tiny library do not centre to nothing."""
    return np.asarray(total / (count + 1), np.float32)
