"""A drawn box as a clue."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL.Image import Image

from search.asking import embedding
from search.asking.clues import UNKNOWN, Likeness
from search.regions import codes, windows
from search.regions.store import STORE, Segment
from search.space import NO_IDS, Ids, Space, Vectors, best

EDGE = 0.45  # of `codes.strengths`
LIKED_WEIGHT, DISLIKED_WEIGHT = 1.5, 0.5  # against 1 for the box itself


class Thing:
    """Any of several things, each with its views. An image outside the index of regions is compared whole.

    One scan of the index, and a second once there are marks.
    """

    def __init__(self, things: Sequence[list[Image]], space: Space, library: Space, liked: Ids, disliked: Ids) -> None:
        self._space, self._library = space, library
        self._segments = [segment for segment in STORE.segments() if library.holds(segment.ids).any()]
        self._ids, self._strengths, self._windows = NO_IDS, np.empty(0, np.float32), NO_IDS
        if self._segments:
            wanted = np.array([_codes(view) for views in things for view in views])
            self._scan(wanted)
            if np.isin(np.concatenate([liked, disliked]), self._ids).any():
                steer = LIKED_WEIGHT * self._mean_match(liked) - DISLIKED_WEIGHT * self._mean_match(disliked)
                self._scan(codes.packed(codes.signs(wanted) + steer > 0))
        self.unindexed = len(space.ids) - int(space.holds(self._ids).sum())
        self._whole = Likeness([embedding.whole(v) for v in things], space, library) if self.unindexed else None

    def _scan(self, wanted: codes.Codes) -> None:
        """Keeps, for every image that the person may see, its best window and how well that matches."""
        found = [(segment.ids, *codes.closest(segment.codes, wanted)) for segment in self._segments]
        ids, differing, places = map(np.concatenate, zip(*found, strict=True))
        rows = np.flatnonzero(self._library.holds(ids))
        rows = rows[np.argsort(ids[rows])]
        strengths = codes.strengths(differing[rows])
        self._ids, self._strengths = ids[rows], strengths.max(axis=1)
        self._windows = places[rows, strengths.argmax(axis=1)]

    def _mean_match(self, marked: Ids) -> Any:
        """The signs of these images' best windows, averaged. Rocchio's rule moves the query by them."""
        matches = [code for segment in self._segments for code in self._best_codes(segment, marked)]
        return codes.signs(np.array(matches)).mean(axis=0) if matches else 0

    def _best_codes(self, segment: Segment, ids: Ids) -> codes.Codes:
        rows = np.flatnonzero(np.isin(segment.ids, ids) & self._library.holds(segment.ids))
        return segment.codes[rows, self._windows[np.searchsorted(self._ids, segment.ids[rows])]]

    def candidates(self, count: int) -> Ids:
        held = self._space.holds(self._ids)
        found = self._ids[held][best(self._strengths[held], count)]
        return np.concatenate([found, self._whole.candidates(count) if self._whole else NO_IDS])

    def margins(self, ids: Ids) -> Vectors:
        margins = self._whole.margins(ids) if self._whole else np.full(len(ids), UNKNOWN, np.float32)
        indexed = np.isin(ids, self._ids)
        margins[indexed] = self._strengths[np.searchsorted(self._ids, ids[indexed])] / EDGE - 1
        return margins

    def boxes(self, ids: Ids) -> dict[int, list[float]]:
        ids = ids[np.isin(ids, self._ids)]
        boxes = windows.BOXES[self._windows[np.searchsorted(self._ids, ids)]]
        return dict(zip(ids.tolist(), boxes.round(3).tolist(), strict=True))


def _codes(thing: Image) -> codes.Codes:
    return embedding.remembered("region", [thing], partial(codes.of_thing, thing=thing))
