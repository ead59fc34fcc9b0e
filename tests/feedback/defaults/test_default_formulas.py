"""The default learners' formulas against direct calculations."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import softmax

from feedback.learners.category import likeness
from feedback.learners.category.labels import Labels
from feedback.learners.category.regression import regress
from feedback.learners.target.answers import NO_SHARPNESS, SHARPNESS, log_likelihood
from feedback.votes import NO, SEEN, UNSURE, YES
from search.space import unit

VECTORS = unit(np.random.default_rng(0).normal(size=(80, 20)))
COSINES = VECTORS @ VECTORS.T


def test_steadied_cosines_are_those_after_explicit_whitening():
    neighbours = np.argsort(-COSINES)[:, 1 : likeness.NEIGHBOURS + 1]
    differences = VECTORS - VECTORS[neighbours].mean(axis=1)
    spreads, axes = np.linalg.eigh(differences.T @ differences)
    whitened = unit(VECTORS @ axes / np.sqrt(spreads + likeness.RIDGE * spreads.mean()))
    assert likeness.steadied(VECTORS) == pytest.approx(whitened @ whitened.T, abs=1e-3)


def test_a_held_out_score_is_the_score_after_refitting_without_that_label():
    kernel, prior = likeness.closeness(COSINES[:5, :5]), np.linspace(0, 0.4, 5)
    values, noise = np.array([1, 0, 1, 1, 0.0]), np.array([0.5, 1, 1, 1, 4])
    without_last = regress(kernel[:4], prior, Labels(np.arange(4), values[:4], noise[:4]))
    assert regress(kernel, prior, Labels(np.arange(5), values, noise)).held_out[4] == pytest.approx(
        without_last.scores[0]
    )


def test_a_single_yes_is_a_softmax_choice_among_the_images_that_are_not_unsure():
    chances = np.exp(log_likelihood(COSINES[:4], np.array([SEEN, YES, SEEN, UNSURE])))
    assert chances == pytest.approx(softmax(SHARPNESS * COSINES[:3], axis=0)[1], abs=1e-5)


def test_several_noes_are_nearly_as_likely_as_all_the_orders_of_choosing_them_together():
    likeness, votes = COSINES[:8, 8:] / 2, np.array([NO] * 3 + [SEEN] * 5)
    odds, exact = np.exp(-NO_SHARPNESS * likeness), 0
    for order in permutations(range(3)):
        exact += np.prod([odds[at] / np.delete(odds, order[:step], 0).sum(0) for step, at in enumerate(order)], 0)
    assert np.exp(log_likelihood(likeness, votes)) == pytest.approx(exact, rel=0.1)
