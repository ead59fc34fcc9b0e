"""What a category looks like: kernel ridge regression on noisy evidence, calibrated by leaving each image out.

Distances are between the model's own vectors and the score falls to zero far from the evidence, so a model stays valid
when the library's mean moves. Rasmussen and Williams, Gaussian Processes for Machine Learning, section 5.4.2, gives
the leave-one-out formula. Cost: cubic in the number of supporting images, which callers bound.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from search.space import Vectors
from taxonomy.consensus.default.styles import Reals

RIDGE = 0.15
WIDTH = 1.0
FLOOR, CEILING = -6.5, 5.0  # looks alone never give longer log odds
ROUNDS = 3

# Links from a score to log odds, as (slope, intercept, log prior). A flat one says that looks tell nothing.
_LINKS = np.array(
    [
        (slope, -slope * middle, -0.5 * (np.log(slope / 14) / 0.6) ** 2 - 0.5 * ((middle - 0.42) / 0.12) ** 2)
        for slope in (4, 7, 11, 16, 24)
        for middle in np.arange(0.15, 0.7, 0.05)
    ]
    + [(0, intercept, -4) for intercept in (-4, -3, -2, -1, 0)],
    np.float32,
)


@dataclass(frozen=True, eq=False)
class Looks:
    support: Vectors
    coefficients: Reals
    width: float
    slope: float
    intercept: float

    def log_odds(self, vectors: Vectors) -> Reals:
        return self.link(_kernel(vectors @ self.support.T, self.width) @ self.coefficients)

    def link(self, scores: Reals) -> Reals:
        return np.clip(self.slope * scores + self.intercept, FLOOR, CEILING)


class Regression:
    """Fits looks to (n, d) vectors, the log likelihood ratio of each one's marks, and those marks' total strength."""

    def __init__(self, vectors: Vectors, evidence: Reals, strength: Reals, spread: float) -> None:
        cosines = vectors @ vectors.T
        width = _width(cosines, evidence, spread)
        self._noise = _noise(strength)
        self._inverse = np.linalg.inv(_kernel(cosines, width) + np.diag(self._noise))
        prior: Reals = np.full(len(vectors), -1.0)
        for _ in range(ROUNDS):  # a stray click loses its pull once its neighbours disagree
            self._targets = expit(prior + evidence).astype(np.float32)
            coefficients = self._inverse @ self._targets
            scores = self._targets - coefficients / np.diag(self._inverse)
            self.looks = Looks(vectors, coefficients, width, *_best_link(scores, evidence))
            prior = self.looks.link(scores)
        self.left_out = prior

    def without(self, rows: NDArray[np.intp], evidence: Reals, strength: Reals) -> Reals:
        """The left-out log odds of `rows`, had their marks been only these. Cubic in the number of rows."""
        covariance = np.linalg.inv(self._inverse[np.ix_(rows, rows)])
        scores = self._targets[rows] - covariance @ self.looks.coefficients[rows]
        inverse = np.linalg.inv(covariance + np.diag(_noise(strength) - self._noise[rows]))
        left_out = scores
        for prior_share in (0.5, 1):
            targets = expit(prior_share * self.looks.link(left_out) + evidence)
            left_out = targets - inverse @ (targets - scores) / np.diag(inverse)
        return self.looks.link(left_out)


def _kernel(cosines: Reals, width: float) -> Reals:
    return np.exp((cosines - 1) / np.float32(width))


def _noise(strength: Reals) -> Reals:
    return (RIDGE / np.maximum(np.tanh(strength / 2), 1e-3)).astype(np.float32)


def _width(cosines: Reals, evidence: Reals, spread: float) -> float:
    """Mostly the category's own spread; the library's keeps a few near copies from making it vanish."""
    liked = np.flatnonzero(evidence > 0)
    if len(liked) < 2:
        return WIDTH * spread / 2
    own = 1 - float(np.median(cosines[np.ix_(liked, liked)][np.triu_indices(len(liked), 1)]))
    return WIDTH * (0.8 * max(own, 0) + 0.2 * spread)


def _best_link(scores: Reals, evidence: Reals) -> tuple[float, float]:
    """The link under which the marks are likeliest."""
    membership = expit(np.clip(_LINKS[:, :1] * scores + _LINKS[:, 1:2], FLOOR, CEILING))
    ratios = np.expm1(np.clip(evidence, -12, 12)).astype(np.float32)
    slope, intercept, _ = _LINKS[np.argmax(np.log1p(membership * ratios).sum(axis=1) + _LINKS[:, 2])]
    return float(slope), float(intercept)
