import numpy as np
import pytest
from scipy.stats import betabinom

from taxonomy.campaigns import sampling


def recall(totals):
    return totals[..., 0] / totals.sum(axis=-1)


def test_one_stratum_has_the_beta_binomial_interval():
    figure = sampling.estimate(np.array([1000]), np.array([50]), np.array([45]), lambda totals: totals[..., 0] / 1000)
    low, high = (45 + betabinom(950, 45.5, 5.5).ppf([0.025, 0.975])) / 1000
    assert (figure.value, figure.low, figure.high) == pytest.approx((0.9, low, high), abs=0.004)


def test_intervals_for_recall_hold_the_truth_about_as_often_as_they_say(monkeypatch):
    monkeypatch.setattr(sampling, "DRAWS", 1000)
    rng, strata = np.random.default_rng(0), np.split(np.arange(5000), [500, 1500])
    belongs = rng.random(5000) < np.repeat([0.85, 0.12, 0.02], [500, 1000, 3500])
    held = 0
    for _ in range(200):
        images, stratum = sampling.draw(strata, (0.35, 0.3, 0.35), 300, rng)
        hits = np.bincount(stratum[belongs[images]], minlength=3)
        figure = sampling.estimate(np.array([500, 1000, 3500]), np.bincount(stratum), hits, recall)
        held += figure.low <= belongs[:500].sum() / belongs.sum() <= figure.high
    assert 182 <= held < 200


def test_a_small_stratum_hands_its_share_on():
    images, stratum = sampling.draw(np.split(np.arange(500), [4, 4]), (0.5, 0.25, 0.25), 100, np.random.default_rng(0))
    assert (np.bincount(stratum).tolist(), len(set(images))) == ([4, 0, 96], 100)


def test_a_tie_or_no_vote_is_no_verdict():
    assert sampling.verdicts(np.array([[2, 1], [1, 1], [0, 0], [0, 1]])).tolist() == [0, -1, -1, 1]
