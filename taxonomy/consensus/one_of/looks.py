"""What an image's looks say about its label: its distance to each label's prototype, after a mild whitening."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, logsumexp

from search.space import Ids, Space, Vectors

CHUNK = 8192
SAMPLE = 5000  # images that are enough to fit the whitening and the sharpness
# Only directions that hold more than about this share of the variance are damped.
DAMPED_SHARE = 1 / 150
# A prototype starts as this many images at the centre, so that one or two examples do not fix it.
PRIOR_EXAMPLES = 3
# People's confusions alone make equal classes look unequal, by about this variance of their log sizes.
SIZE_NOISE = 0.3**2
MAX_SHARPNESS = 10.0


@dataclass(frozen=True, eq=False)
class Looks:
    """Damps the few dominant directions, which would hide the differences between similar labels."""

    space: Space
    centre: Vectors  # (d,)
    whitening: Vectors  # (d, d)

    @classmethod
    def of(cls, space: Space, answered: Ids) -> "Looks":
        sample = space.vectors(answered[:: len(answered) // SAMPLE + 1])
        centre = sample.mean(axis=0)
        variances, axes = np.linalg.eigh((sample - centre).T @ (sample - centre) / len(sample))
        # A small sample has few directions, and damping them all would leave every image unlike every other.
        floor = max(DAMPED_SHARE, 3 / len(sample)) * max(float(variances.sum()), 1e-6)
        return cls(space, centre, axes * np.sqrt(floor / (variances.clip(0) + floor)))

    def chunks(self, ids: Ids) -> Iterator[tuple[slice, Vectors]]:
        """Positions in `ids`, with their features."""
        for start in range(0, len(ids), CHUNK):
            rows = slice(start, start + CHUNK)
            yield rows, (self.space.vectors(ids[rows]) - self.centre) @ self.whitening

    def features(self, ids: Ids) -> Vectors:
        features = np.empty((len(ids), len(self.whitening)), np.float32)
        for rows, chunk in self.chunks(ids):
            features[rows] = chunk
        return features


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Each label's weighted mean image."""

    sums: Vectors  # (labels, d)
    weights: Vectors  # (labels,)

    @classmethod
    def of(cls, features: Vectors, belief: Vectors) -> "Prototypes":
        return cls(belief.T @ features, belief.sum(axis=0) + PRIOR_EXAMPLES)

    def distances(self, features: Vectors, share: Vectors | float = 0.0) -> Vectors:
        """Squared distances, (n, labels), with each image's own `share` of each prototype left out. Costs n d labels.

        Leaving an image out moves the prototype straight away from it, which only scales the distance.
        """
        means = self.sums / self.weights[:, None]
        squares = np.einsum("ij,ij->i", features, features)[:, None] - 2 * features @ means.T + (means**2).sum(axis=1)
        return squares * (self.weights / (self.weights - share)) ** 2


def log_sizes(belief: Vectors) -> Vectors:
    """The labels' log prior, (k,), shrunk towards equal sizes so that a label cannot grow just by being large."""
    sizes = np.log(belief.sum(axis=0) + 1)
    return sizes * (1 - SIZE_NOISE / max(sizes.var(), SIZE_NOISE))


def fit_sharpness(distances: Vectors, sizes: Vectors, log_likelihood: Vectors) -> float:
    """The factor on the distances under which the answers are most likely: near 0 if looks say nothing."""
    from scipy.optimize import minimize_scalar

    rows = slice(None, None, len(distances) // SAMPLE + 1)
    nearness = distances[rows].mean(axis=1, keepdims=True) - distances[rows].astype(float)
    scale = max(float(nearness.std()), 1e-6)

    def surprise(sharpness: float) -> float:
        prior = log_softmax(sharpness / scale * nearness + sizes, axis=1)
        return -logsumexp(prior + log_likelihood[rows], axis=1).sum()

    return float(minimize_scalar(surprise, bounds=(0, MAX_SHARPNESS), options={"xatol": 0.002}).x) / scale
