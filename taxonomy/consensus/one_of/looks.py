"""Two views of an image's vector: a broad one that tells kinds of thing apart, and a fine one for near twins."""

from dataclasses import dataclass

import numpy as np

from search.space import Ids, Space, Vectors, best, chunks, unit

SAMPLE = 2000  # images that are enough to fit both views
DIMENSIONS = 256
# The broad view damps the directions that hold more than about this share of the variance.
DAMPED_SHARE = 1 / 150
# The fine view damps those in which neighbours differ by more than this share: angle, light and background.
NUISANCE_SHARE = 1 / 150
NEIGHBOURS = 8
NEIGHBOUR_WEIGHT = 0.7  # of all an image's neighbours together, against 1 for itself
BROAD, FINE = 0, 1


def spread(count: int, most: int) -> Ids:
    """Up to `most` positions below `count`, evenly spaced."""
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Looks:
    """Fitted without any label, so it cannot leak one."""

    space: Space
    centre: Vectors  # (d,)
    axes: Vectors  # (d, r)
    broad: Vectors  # (r,)
    fine: Vectors  # (r, r)
    sample: Vectors  # (s, r), in the fine view before smoothing

    @classmethod
    def of(cls, space: Space, ids: Ids) -> "Looks":
        vectors = space.vectors(ids[spread(len(ids), SAMPLE)])
        centre = vectors.mean(axis=0)
        axes, broad = (part[..., -DIMENSIONS:] for part in _damping(vectors - centre, DAMPED_SHARE))
        plain = unit((vectors - centre) @ axes)
        fine = np.multiply(*_damping(plain - _neighbour_means(plain, plain), NUISANCE_SHARE))
        return cls(space, centre, axes, broad, fine, unit(plain @ fine))

    def features(self, ids: Ids) -> Vectors:
        """Unit vectors, (2, n, r): `BROAD` and `FINE`. Costs n r (d + s)."""
        features = np.empty((2, len(ids), len(self.broad)), np.float32)
        for rows in chunks(np.arange(len(ids))):
            plain = (self.space.vectors(ids[rows]) - self.centre) @ self.axes
            fine = unit(plain @ self.fine)
            features[BROAD, rows] = unit(plain * self.broad)
            features[FINE, rows] = unit(fine + NEIGHBOUR_WEIGHT * _neighbour_means(fine, self.sample))
        return features


def _damping(differences: Vectors, share: float) -> tuple[Vectors, Vectors]:
    """Principal axes by rising variance, and a factor for each that damps the dominant ones."""
    variances, axes = np.linalg.eigh(differences.T @ differences)
    # A small sample has few directions, and damping them all would leave every image unlike every other.
    floor = max(share, 3 / len(differences)) * max(float(variances.sum()), 1e-6)
    return axes, np.sqrt(floor / (variances.clip(0) + floor))


def _neighbour_means(vectors: Vectors, sample: Vectors) -> Vectors:
    """The mean of each vector's nearest others in `sample`. In a small sample few others are near."""
    if not (count := min(NEIGHBOURS, len(sample) // NEIGHBOURS)):
        return np.zeros_like(vectors)
    cosines = vectors @ sample.T
    cosines[cosines > 0.9999] = -1
    return sample[best(cosines, count)].mean(axis=1)
