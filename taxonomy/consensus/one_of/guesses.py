"""Guesses at an image's label from its looks, and how much each guess deserves to count."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import log_softmax, logsumexp

from search.space import Vectors
from taxonomy.consensus.one_of.looks import spread

FALL = 2.0
RIDGE = 0.3
MOST_LANDMARKS = 1500
MOST_CELLS = 40_000_000  # of an examples-by-landmarks matrix
# People's confusions alone make equal classes look unequal, by about this variance of their log sizes.
SIZE_NOISE = 0.3**2
WEIGHING_SAMPLE = 3000
WEIGHT_PENALTY = 0.1


def likeness(one: Vectors, other: Vectors) -> Vectors:
    """A radial basis function of unit vectors, (n, m): 1 for the same image."""
    return np.exp(FALL * (one @ other.T - 1))


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Each label's mean direction. It is too rigid to learn a crowd's shared mistakes, and so it can correct them.

    Where sizes differ, directions are taken from the middle of the labels: from the mean image, a dominant label
    would have none.
    Lengths count one more image, so that one or two examples do not fix a direction.
    """

    middle: Vectors  # (r,)
    sums: Vectors  # (labels, r)

    @classmethod
    def of(cls, features: Vectors, belief: Vectors) -> "Prototypes":
        sums, counts = belief.T @ features, belief.sum(axis=0)[:, None]
        middle = _imbalance(belief) * (sums / (counts + 1)).mean(axis=0)
        return cls(middle, sums - counts * middle)

    def cosines(self, features: Vectors, share: Vectors | float = 0.0) -> Vectors:
        """(n, labels), with each image's own `share` of each prototype left out. Costs n r labels."""
        features = features - self.middle
        products, own = features @ self.sums.T, np.einsum("ij,ij->i", features, features)[:, None]
        squares = (self.sums**2).sum(axis=1) - 2 * share * products + share**2 * own
        return (products - share * own) / np.sqrt(squares.clip(0) + 1)


@dataclass(frozen=True, eq=False)
class Regression:
    """Kernel ridge regression through landmarks (Nyström). It follows labels of any shape, "none of these" too."""

    landmarks: Vectors  # (l, r)
    basis: Vectors  # (l, m): the fitted values of the m examples are basis.T @ basis @ targets
    to_weights: Vectors  # (l, l)

    @classmethod
    def of(cls, examples: Vectors) -> "Regression":
        """Costs m l², once for any number of targets."""
        landmarks = examples[spread(len(examples), min(MOST_LANDMARKS, MOST_CELLS // len(examples)))]
        identity = np.eye(len(landmarks), dtype=np.float32)
        inner = cholesky(likeness(landmarks, landmarks) + 0.01 * identity, lower=True)
        features = solve_triangular(inner, likeness(examples, landmarks).T, lower=True)
        outer = cholesky(features @ features.T + RIDGE * identity, lower=True)
        to_weights = solve_triangular(inner @ outer, identity, lower=True).T
        return cls(landmarks, solve_triangular(outer, features, lower=True), to_weights)

    def held_out(self, targets: Vectors) -> Vectors:
        """Each example's targets as the other examples predict them."""
        leverage = np.einsum("ij,ij->j", self.basis, self.basis)[:, None]
        return (self.basis.T @ (self.basis @ targets) - leverage * targets) / (1 - leverage)

    def weights(self, targets: Vectors) -> Vectors:
        """(l, labels). Other images' predictions are `likeness(images, landmarks) @ weights`."""
        return self.to_weights @ (self.basis @ targets)


def log_sizes(belief: Vectors) -> Vectors:
    """The labels' log prior, (k,), shrunk towards equal sizes so that a label cannot grow just by being large."""
    return np.log(belief.sum(axis=0) + 1) * _imbalance(belief)


def _imbalance(belief: Vectors) -> float:
    """From 0 to 1: how much of the difference between the labels' sizes is real."""
    return 1 - SIZE_NOISE / max(float(np.log(belief.sum(axis=0) + 1).var()), SIZE_NOISE)


def weigh(guesses: Vectors, sizes: Vectors, log_likelihood: Vectors) -> Vectors:
    """The factors on held-out `guesses` (g, m, labels) under which the answers are most likely: 0 for a useless one."""
    from scipy.optimize import minimize

    rows = spread(len(log_likelihood), WEIGHING_SAMPLE)
    scores = guesses[:, rows] - guesses[:, rows].mean(axis=2, keepdims=True, dtype=float)
    scales = np.maximum(scores.std(axis=(1, 2)), 1e-3)
    scores /= scales[:, None, None]

    def surprise(weights: Vectors) -> tuple[float, Vectors]:
        prior = log_softmax(np.tensordot(weights, scores, 1) + sizes, axis=1)
        joint = prior + log_likelihood[rows]
        evidence = logsumexp(joint, axis=1, keepdims=True)
        slope = np.tensordot(scores, np.exp(prior) - np.exp(joint - evidence), 2)
        return WEIGHT_PENALTY * weights @ weights - evidence.sum(), 2 * WEIGHT_PENALTY * weights + slope

    found = minimize(surprise, np.ones(len(scores)), jac=True, bounds=[(0, None)] * len(scores), tol=1e-5)
    return (found.x / scales).astype(np.float32)
