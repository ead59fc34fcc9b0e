from itertools import product

import numpy as np
import pytest

from feedback.learners.adoption import Adoption
from feedback.learners.adoption.network import component_given_image, fit_threshold, infer, propagate
from feedback.learners.base import Evidence
from feedback.learners.ranking import Request
from feedback.learners.registry import METHODS, make_learner
from feedback.votes import NO, YES
from tests.feedback.learners.libraries import grouped_library, turn

CHOICES = METHODS["adoption"].descriptors
CONTEXT = grouped_library(300)
CHANGED_MIND = Evidence(
    turns=(
        turn([1, 11, 21, 31, 41, 2], [YES] * 5 + [NO]),
        turn([51, 61, 12, 22], [NO, NO, YES, YES]),
        turn([71, 32], [NO, YES]),
    )
)


def beliefs_after(evidence):
    return infer(Request(evidence, CONTEXT, 9, np.random.default_rng(0), CHOICES))


def test_inference_agrees_with_summing_the_joint_distribution():
    rng = np.random.default_rng(0)
    r_given_q, r_given_o, prior = rng.dirichlet(np.ones(4)), rng.dirichlet(np.ones(4), 3), rng.dirichlet(np.ones(3))
    expected = np.zeros(3)
    for r, o in product(range(4), range(3)):
        expected[o] += r_given_q[r] * r_given_o[o, r] * prior[o] / (prior @ r_given_o[:, r])
    assert propagate(r_given_q, r_given_o, prior) == pytest.approx(expected)
    assert expected.sum() == pytest.approx(1)


def test_links_are_inverse_distances_and_survive_a_zero():
    assert component_given_image(np.array([[0, 0.2], [0, 0]])) == pytest.approx(np.array([[0.75, 0.25], [0.5, 0.5]]))


def test_the_threshold_misjudges_the_fewest():
    assert fit_threshold([0.1, 1.0, 0.4, 0.6, 1.4], [False, True, False, True, True]) == pytest.approx(0.5)
    assert fit_threshold([0.3, 1.7], [True, True]) == 0


def test_consistent_marks_are_all_adopted():
    beliefs = beliefs_after(Evidence(examples=np.array([1]), turns=(turn([11, 21, 5, 6], [YES, YES, NO, NO]),)))
    assert (beliefs.adopted.tolist(), len(beliefs.outdated)) == ([True] * 3, 0)


def test_later_marks_overrule_early_ones():
    beliefs = beliefs_after(CHANGED_MIND)
    assert (beliefs.good[beliefs.adopted].tolist(), beliefs.outdated.tolist()) == ([12, 22, 32], [2])


@pytest.mark.parametrize("method", ["mars", "rocchio", "muse", None])
def test_any_learner_behind_it_follows_a_change_of_mind(method):
    learner = Adoption(CHOICES, make_learner(method, "category"))
    assert (learner.page(CHANGED_MIND, CONTEXT, 9, np.random.default_rng(0)).ids % 10 == 2).all()


def test_each_cluster_of_adopted_images_gets_its_share_of_the_page():
    evidence = Evidence(examples=np.array([1, 11, 21, 31, 2, 12, 22, 32]))
    page = make_learner("adoption", "category").page(evidence, CONTEXT, 8, np.random.default_rng(0))
    assert sorted(page.ids % 10) == [1] * 4 + [2] * 4
