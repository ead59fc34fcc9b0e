"""What the mixture needs to know about the library as a whole."""

from dataclasses import dataclass

import numpy as np

from search.space import Ids, Space, Vectors, unit
from taxonomy.consensus.default.styles import Reals

SAMPLE = 8192
STAND_INS = 128
PROBES = 400


@dataclass(frozen=True, eq=False)
class Library:
    """A space with a random sample of it. The mean stays as it was, so that directions can be compared."""

    space: Space
    mean: Vectors
    sample: Ids
    sample_vectors: Vectors
    spread: float  # one less the mean cosine between images

    @classmethod
    def of(cls, space: Space) -> "Library":
        sample = space.sample(SAMPLE, np.random.default_rng(0))
        vectors = space.vectors(sample)
        centre = vectors.sum(axis=0) / max(len(sample), 1)
        return cls(space, space.mean, sample, vectors, max(1 - float(centre @ centre), 0.05))

    def over(self, space: Space) -> "Library":
        """After a few images were added or removed."""
        kept = space.holds(self.sample)
        rows = slice(None) if kept.all() else kept
        return Library(space, self.mean, self.sample[rows], self.sample_vectors[rows], self.spread)

    def centred(self, images: Ids) -> Vectors:
        return unit(self.space.vectors(images) - self.mean)

    def stand_ins(self, marked: Ids, count: int) -> Ids:
        """Random images outside `marked`, to play the part of negatives."""
        spare = self.sample[:STAND_INS]
        return spare[~np.isin(spare, marked)][:count]

    def probes(self, direction: Vectors) -> tuple[Ids, Reals]:
        """Images and weights that estimate a mean over the library, closely for what lies along `direction`."""
        ranked = self.sample[np.argsort(-(self.sample_vectors @ direction))]
        edges = np.unique(np.geomspace(1, len(ranked) + 1, PROBES).round().astype(int)) - 1
        return ranked[(edges[:-1] + edges[1:]) // 2], np.diff(edges) / len(ranked)
