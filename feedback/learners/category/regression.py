"""Gaussian-process regression of the labels."""

from dataclasses import dataclass

import numpy as np

from feedback.learners.category.labels import Labels
from search.space import Vectors


@dataclass(frozen=True)
class Fit:
    scores: Vectors  # of the candidates
    weights: Vectors  # of the labels
    held_out: Vectors  # each label's score as the other labels predict it


def regress(kernel: Vectors, prior: Vectors, labels: Labels) -> Fit:
    """`kernel` is (m, m + n) and `prior` (m + n,), for m labels followed by n candidates. O(m³ + mn)."""
    known = len(labels.ids)
    inverse = np.linalg.inv(kernel[:, :known] + np.diag(labels.noise))
    weights: Vectors = inverse @ (labels.values - prior[:known])
    return Fit(prior[known:] + weights @ kernel[:, known:], weights, labels.values - weights / inverse.diagonal())
