"""What an image's looks say about its label: its cosine to each label's prototype, after a mild whitening."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, logsumexp

from search.space import Ids, Space, Vectors, unit

CHUNK = 8192
WHITENING_SAMPLE = 10_000
# Only directions that hold more than about this share of the library's variance are damped.
DAMPED_SHARE = 1 / 75
# People's confusions alone make equal classes look unequal, by about this variance of their log sizes.
SIZE_NOISE = 0.3**2
MAX_SHARPNESS = 10.0
FITTING_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Looks:
    """Damps a library's few dominant directions, which would hide the differences between similar labels."""

    space: Space
    whitening: Vectors  # (d, d)

    @classmethod
    def of(cls, space: Space) -> "Looks":
        sample = space.centred(space.sample(WHITENING_SAMPLE, np.random.default_rng(0)))
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        # A small sample has few directions, and damping them all would leave every image unlike every other.
        return cls(space, axes / np.sqrt(variances.clip(0) + max(DAMPED_SHARE, 5 / len(sample))))

    def chunks(self, ids: Ids) -> Iterator[tuple[slice, Vectors]]:
        """Positions in `ids`, with their unit features."""
        for start in range(0, len(ids), CHUNK):
            rows = slice(start, start + CHUNK)
            yield rows, unit(self.space.centred(ids[rows]) @ self.whitening)

    def features(self, ids: Ids) -> Vectors:
        features = np.empty((len(ids), len(self.whitening)), np.float32)
        for rows, chunk in self.chunks(ids):
            features[rows] = chunk
        return features


def held_out_cosines(features: Vectors, belief: Vectors) -> Vectors:
    """Each image's cosine to each label's prototype, made without that image. (n, d), (n, k) -> (n, k), in n d k."""
    sums = belief.T @ features
    products = features @ sums.T
    squared_lengths = (sums**2).sum(axis=1) - 2 * belief * products + belief**2
    return np.where(squared_lengths > 1e-4, (products - belief) / np.sqrt(squared_lengths.clip(1e-4)), 0)


def log_sizes(belief: Vectors) -> Vectors:
    """The labels' log prior, (k,), shrunk towards equal sizes so that a label cannot grow just by being large."""
    sizes = np.log(belief.sum(axis=0) + 1)
    return sizes * (1 - SIZE_NOISE / max(sizes.var(), SIZE_NOISE))


def fit_sharpness(cosines: Vectors, sizes: Vectors, log_likelihood: Vectors) -> float:
    """The factor on the cosines under which the answers are most likely: near 0 if looks say nothing."""
    from scipy.optimize import minimize_scalar

    rows = slice(None, None, len(cosines) // FITTING_ROWS + 1)
    scale = max(float(cosines.std()), 1e-3)
    scores = cosines[rows].astype(float) / scale

    def surprise(sharpness: float) -> float:
        return -logsumexp(log_softmax(sharpness * scores + sizes, axis=1) + log_likelihood[rows], axis=1).sum()

    return float(minimize_scalar(surprise, bounds=(0, MAX_SHARPNESS), options={"xatol": 0.002}).x) / scale
