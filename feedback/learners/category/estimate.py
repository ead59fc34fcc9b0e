"""From scores to the chance of a match, and to the number of matches left."""

import numpy as np
from scipy.special import expit, log_expit, softmax

from feedback.learners.category.labels import Labels
from feedback.learners.category.regression import Fit
from search.space import Mask, Vectors

SLOPE = 15.0  # log odds for each unit of score
EDGE, EDGE_SPREAD = 0.45, 0.15  # before any mark: the score at which a match is as likely as not
WRONG = 0.1  # the assumed share of wrong marks
LIKELY = 0.5


def chances(fit: Fit, labels: Labels) -> Vectors:
    """Each candidate's chance of being a match, on a logistic curve placed by the labels' held-out scores."""
    deviations = np.linspace(-3, 3, 25)
    edges = (EDGE + EDGE_SPREAD * deviations)[:, None]
    agreeing = log_expit(SLOPE * (fit.held_out - edges) * np.sign(labels.values))
    fits = np.logaddexp(np.log(WRONG), np.log(1 - 2 * WRONG) + agreeing) @ np.minimum(1 / labels.noise, 1)
    return (softmax(fits - deviations**2 / 2) @ expit(SLOPE * (fit.scores - edges))).astype(np.float32)


def matches_left(chance: Vectors, sampled: Mask, unspent: int) -> float:
    """The candidates' expected matches, and more if the `sampled` ones show that likely matches lie beyond them.

    Long shots are left out: over a large library they would add up to thousands of matches that are not there.
    """
    beyond = (unspent - len(chance)) * np.mean(chance[sampled] >= LIKELY) if sampled.any() else 0.0
    return float(chance[chance > WRONG].sum() + beyond)
