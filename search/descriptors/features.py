"""A chosen descriptor as a way to compare the images of one library."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from search.descriptors import DESCRIPTORS, EMBEDDING, TITLES, default_distance
from search.descriptors.distances import DISTANCES
from search.space import Ids, Space, Vectors, best, chunks

# A descriptor's name and n images of the space, in any order -> (n, length). KeyError if any of them lacks it.
Stored = Callable[[str, Ids], Vectors]

REFERENCE_IMAGES = 128


@dataclass(frozen=True, eq=False)
class StoredInMemory:
    """A `Stored` on matrices whose rows follow the ascending `ids`."""

    ids: Ids = field(default_factory=lambda: np.empty(0, np.int64))
    matrices: Mapping[str, Vectors] = field(default_factory=dict)

    def __call__(self, name: str, ids: Ids) -> Vectors:
        return self.matrices[name][np.searchsorted(self.ids, ids)]


@dataclass(frozen=True)
class Choice:
    """One descriptor that a search uses. Without a distance, the descriptor's own is used."""

    name: str
    weight: float = 1.0
    distance: str | None = None

    def __post_init__(self) -> None:
        if self.name not in TITLES:
            raise ValueError(f"There is no descriptor {self.name!r}. Choose from: {', '.join(TITLES)}.")
        if self.distance is not None and self.distance not in DISTANCES:
            raise ValueError(f"There is no distance {self.distance!r}. Choose from: {', '.join(DISTANCES)}.")
        if not (math.isfinite(self.weight) and self.weight > 0):
            raise ValueError(f"The weight of {self.name} must be a number above 0.")


def spread_over(ids: Ids, count: int) -> Ids:
    """Up to `count` of `ids`, evenly spaced: a sample that is the same on every page."""
    return ids[np.linspace(0, len(ids) - 1, min(count, len(ids))).astype(np.intp)]


class Feature:
    """A choice in a space that is not empty. Its distances are scaled so that two random images are 1 apart."""

    def __init__(self, choice: Choice, space: Space, stored: Stored) -> None:
        self.choice, self._space, self._stored = choice, space, stored
        self._descriptor = DESCRIPTORS.get(choice.name)
        self._distance = DISTANCES[choice.distance or default_distance(choice.name)]
        self._reference_ids = spread_over(space.ids, REFERENCE_IMAGES)

    @cached_property
    def _moments(self) -> tuple[Vectors, Vectors]:
        values = self._stored(self.choice.name, self._reference_ids)
        return values.mean(axis=0), np.maximum(values.std(axis=0), 1e-4)

    def rows(self, ids: Ids) -> Vectors:
        """(n, d), with the components weighted or standardised as the descriptor asks."""
        if self._descriptor is None:
            return self._space.centred(ids)
        values = self._stored(self.choice.name, ids)
        if self._descriptor.mixed_units:
            mean, deviation = self._moments
            return (values - mean) / deviation
        return values * np.array(self._descriptor.weights, np.float32) if self._descriptor.weights else values

    @cached_property
    def reference(self) -> Vectors:
        """The rows of a fixed sample of the space."""
        return self.rows(self._reference_ids)

    @cached_property
    def _usual_distance(self) -> float:
        return max(float(self._distance(self.reference[::8], self.reference).mean()), 1e-6)

    def between(self, queries: Vectors, rows: Vectors) -> Vectors:
        """(q, n) distances between (q, d) and (n, d) rows."""
        return self._distance(queries, rows) / self._usual_distance

    def nearest(self, query: Vectors, count: int) -> Ids:
        """Through the index for the embedding. Other descriptors are scanned, a chunk at a time."""
        if self.choice.name == EMBEDDING:
            return self._space.nearest(query[None], count)[0]
        distances = [self.between(query[None], self.rows(chunk))[0] for chunk in chunks(self._space.ids)]
        return self._space.ids[best(-np.concatenate(distances), count)]
