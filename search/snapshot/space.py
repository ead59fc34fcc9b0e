"""The `Space` of a library too large to hold in memory."""

from dataclasses import dataclass

import numpy as np

from search.snapshot.codes import Codes
from search.snapshot.rows import Rows
from search.space import ExactSpace, Ids, Vectors, best, chunks

BLOCK = 65_536  # rows whose scores are held at once
QUERIES_AT_ONCE = 12  # each is scored against the others' candidates too
EXACT_SHARE = 1 / 200  # to find a view this sparse in the codes takes longer than to read all its vectors


@dataclass(frozen=True, eq=False)
class SnapshotSpace(ExactSpace):
    """Its rows are those on disk, and then `matrix`: the vectors written since.

    The codes only propose candidates, so every vector and score is exact. Without codes, the file is scanned.
    """

    stored: Rows
    codes: Codes | None
    fresh: Ids  # the images of `matrix`

    def _rows(self, rows: Ids) -> Vectors:
        flat = np.ravel(rows)
        if (is_fresh := flat >= self.stored.count).any():
            vectors = np.empty((len(flat), self.stored.width), np.float32)
            vectors[is_fresh] = self.matrix[flat[is_fresh] - self.stored.count]
            vectors[~is_fresh] = self.stored.read(flat[~is_fresh])
        else:
            vectors = self.stored.read(flat)
        return vectors.reshape(*np.shape(rows), self.stored.width)

    def nearest(self, queries: Vectors, count: int) -> Ids:
        queries, shown = np.ascontiguousarray(queries, np.float32), int(np.count_nonzero(self.shown))
        count, wanted = min(count, shown), _candidates_for(count)
        if not (self.codes and len(queries)) or shown <= max(4 * wanted, EXACT_SHARE * self.stored.count):
            return self._best_of(self.ids, queries, count)
        found = []
        for places in chunks(np.arange(len(queries)), QUERIES_AT_ONCE):
            group = queries[places]
            candidates = _distinct(self.codes.proposals(group, wanted, self.shown), self._best_fresh(group, count))
            found.append(self._best_of(candidates if len(candidates) >= count else self.ids, group, count))
        return np.concatenate(found)

    def _best_fresh(self, queries: Vectors, count: int) -> Ids:
        rows = np.flatnonzero(self.shown[self.fresh])
        rows = rows[self.row_of[self.fresh[rows]] == self.stored.count + rows]
        return self.fresh[rows][best((self.matrix @ queries.T)[rows].T, count)].ravel()

    def _best_of(self, ids: Ids, queries: Vectors, count: int) -> Ids:
        leaders, scores = np.empty((len(queries), 0), np.int64), np.empty((len(queries), 0), np.float32)
        for block in chunks(ids, BLOCK):
            rows = self.row_of[block]
            more = [queries @ self._rows(chunk).T for chunk in chunks(rows)]
            scores = np.hstack([scores, *more])
            leaders = np.hstack([leaders, np.broadcast_to(block, (len(queries), len(block)))])
            places = best(scores, count)
            leaders, scores = np.take_along_axis(leaders, places, 1), np.take_along_axis(scores, places, 1)
        return leaders


def _candidates_for(count: int) -> int:
    """The codes cannot order close neighbours, so a short list needs several times as many."""
    return min(7 * count + 200, int(1.2 * count) + 2200)


def _distinct(*parts: Ids) -> Ids:
    """Ascending. `np.unique` hashes, which takes ten times as long."""
    ids = np.sort(np.concatenate(parts))
    return ids[np.diff(ids, prepend=-1) > 0]
