"""Each process's copy of the index of regions, which catches up from the database by revision."""

import threading
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from cbvir import revisions
from search import recipes
from search.regions.codes import Codes
from search.regions.windows import BOXES
from search.space import Ids

REGIONS_REVISION = "regions"
REGIONS_DROPPED = "regions dropped"  # counts the times that rows were deleted, after which all are read again
SEGMENT = 1000


class Segment(NamedTuple):
    ids: Ids
    codes: Codes

    def without(self, ids: Ids) -> "Segment":
        kept = ~np.isin(self.ids, ids)
        return self if kept.all() else Segment(self.ids[kept], self.codes[kept])


class Store:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._identity: object = None
        self._revision = 0
        self._segments: list[Segment] = []

    def segments(self) -> list[Segment]:
        recipe = recipes.active_model()
        with self._lock:
            if (identity := (recipe.pk, recipe.created, revisions.current(REGIONS_DROPPED))) != self._identity:
                self._identity, self._revision, self._segments = identity, 0, []
            revision, fresh = revisions.current(REGIONS_REVISION), []
            rows = recipe.regions.filter(revision__gt=self._revision).values_list("image", "data").iterator(SEGMENT)
            for chunk in chunked(rows, SEGMENT):
                ids, data = zip(*chunk, strict=True)
                codes = np.frombuffer(b"".join(data), np.uint64).reshape(len(ids), len(BOXES), -1)
                fresh.append(Segment(np.array(ids), codes))
            if fresh:
                redone = np.concatenate([segment.ids for segment in fresh])
                self._segments = [*(segment.without(redone) for segment in self._segments), *fresh]
            self._revision = revision
            return self._segments


STORE = Store()
