"""What a category looks like: kernel ridge regression on noisy evidence, calibrated by leaving each image out.

Distances are between the model's own vectors and the score falls to zero far from the evidence, so a model stays valid
when the library's mean moves. Rasmussen and Williams, Gaussian Processes for Machine Learning, section 5.4.2, gives
the leave-one-out formula. Cost: cubic in the number of supporting images, which callers bound.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv
from scipy.special import expit

from search.descriptors.features import spread_over
from search.space import Ids, Space, best, chunks
from taxonomy.consensus.default.library import Library
from taxonomy.consensus.default.styles import Reals

RIDGE = 0.07
WIDTH = 1.4
FLOOR, CEILING = -6.5, 5.0  # looks alone never give longer log odds
ROUNDS = 3
START = -2.5
FORESIGHT = 1.5  # nats by which looks must beat chance to be said to predict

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
_SLOPED = _LINKS[:, 0] > 0


@dataclass(frozen=True, eq=False)
class Looks:
    support: Ids
    coefficients: Reals
    width: float
    slope: float
    intercept: float

    def log_odds(self, images: Ids, space: Space) -> Reals:
        scores = np.zeros(len(images))
        if self.slope and len(images):
            support = space.vectors(self.support)
            for rows in chunks(np.arange(len(images))):
                scores[rows] = _kernel(space.vectors(images[rows]) @ support.T, self.width) @ self.coefficients
        return self.link(scores)

    def link(self, scores: Reals) -> Reals:
        return np.clip(self.slope * scores + self.intercept, FLOOR, CEILING)


class Regression:
    """Fits looks to n images, the log likelihood ratio of each one's marks, and those marks' total strength.

    The support is at most `side` liked images and about twice as many others, those nearest to them first. The link
    is fitted on all n, as the support alone would make stray clicks look common.
    """

    def __init__(self, images: Ids, evidence: Reals, strength: Reals, library: Library, side: int) -> None:
        vectors = library.space.vectors(images)
        liked = spread_over(np.flatnonzero(evidence > 0), side)
        to_liked = vectors @ vectors[liked].T
        width = _width(to_liked[liked], library.spread)
        others = _closest(to_liked, np.flatnonzero(evidence <= 0), min(int(1.5 * side), 60 + 2 * len(liked)))
        self.rows = rows = np.append(liked, others)
        kernel = _kernel(np.hstack([to_liked, vectors @ vectors[others].T]), width)
        self._noise = _noise(strength[rows])
        self._inverse = inv(kernel[rows] + np.diag(self._noise), assume_a="pos")  # NumPy's would work in doubles
        prior: Reals = np.full(len(vectors), START)
        for turn in range(ROUNDS):  # a stray click loses its pull once its neighbours disagree
            self._targets = expit(prior + evidence)[rows].astype(np.float32)
            coefficients = self._inverse @ self._targets
            scores = kernel @ coefficients
            scores[rows] = self._targets - coefficients / np.diag(self._inverse)
            fits = _link_fits(scores, evidence)
            if not turn:  # later, an image's marks come back to it through its neighbours, and chance looks like skill
                self.predicts = bool((fits + _LINKS[:, 2])[_SLOPED].max() > fits[~_SLOPED].max() + FORESIGHT)
            slope, intercept, _ = _LINKS[np.argmax(fits + _LINKS[:, 2])].tolist()
            self.looks = Looks(images[rows], coefficients, width, slope, intercept)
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
    """In the place of the cosines."""
    cosines -= 1
    cosines /= np.float32(width)
    return np.exp(cosines, out=cosines)


def _noise(strength: Reals) -> Reals:
    return (RIDGE / np.maximum(np.tanh(strength / 2), 1e-3)).astype(np.float32)


def _closest(to_liked: Reals, others: Ids, count: int) -> Ids:
    """Mostly the nearest neighbours of each liked image in turn, and a few from everywhere."""
    if len(others) <= count or not to_liked.size:
        return spread_over(others, count)
    ranked = best(to_liked[others].T, min(count, 4 + 4 * count // to_liked.shape[1])).T.ravel()
    near = others[ranked[np.sort(np.unique(ranked, return_index=True)[1])][: count * 4 // 5]]
    return np.append(near, spread_over(np.setdiff1d(others, near), count - len(near)))


def _width(cosines: Reals, spread: float) -> float:
    """Mostly the category's own spread; the library's keeps a few near copies from making it vanish."""
    if len(cosines) < 2:
        return WIDTH * spread / 2
    own = 1 - float(np.median(cosines[np.triu_indices(len(cosines), 1)]))
    return WIDTH * (0.8 * max(own, 0) + 0.2 * spread)


def _link_fits(scores: Reals, evidence: Reals) -> Reals:
    """The log likelihood of the marks under each link."""
    membership = expit(np.clip(_LINKS[:, :1] * scores + _LINKS[:, 1:2], FLOOR, CEILING))
    ratios = np.expm1(np.clip(evidence, -12, 12)).astype(np.float32)
    return np.asarray(np.log1p(membership * ratios).sum(axis=1))
