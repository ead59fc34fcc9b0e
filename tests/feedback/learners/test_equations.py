"""Each paper's formulas, against loops or figures worked by hand."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from feedback.learners import mars, muse_clusters, pichunter
from feedback.learners.base import Evidence
from feedback.learners.memory import context_in_memory
from feedback.learners.muse import Muse
from feedback.learners.registry import make_learner
from feedback.votes import NO, SEEN, YES
from search.clusters import Clustering
from search.descriptors.colour import NAMED_WEIGHTS
from search.descriptors.features import Choice
from search.space import unit
from tests.feedback.learners.libraries import grouped_library, turn


def page_of(learner, evidence, context, size, seed=0):
    return learner.page(evidence, context, size, np.random.default_rng(seed))


def test_query_by_example_follows_the_weights_and_scores_a_copy_one():
    colour, edges = np.eye(64, dtype=np.float32)[[0, 0, 0, 1]], np.eye(8, dtype=np.float32)[[0, 0, 1, 0]]
    context = context_in_memory(np.eye(4, dtype=np.float32), {"colour-histogram": colour, "sobel-directions": edges})
    for weight, order in ((3, [1, 2, 3]), (1 / 3, [1, 3, 2])):
        learner = make_learner("none", "category", [Choice("colour-histogram", weight), Choice("sobel-directions")])
        page = page_of(learner, Evidence(examples=np.array([0])), context, 3)
        assert page.ids.tolist() == order
        assert page.scores == pytest.approx([1, 2**-1, 2**-3])


def test_rocchio_scores_the_cosine_to_twice_the_good_less_the_bad():
    context = context_in_memory(unit(np.array([[1, 0], [0, 1], [2, -1], [1, 2]], np.float32)))
    page = page_of(make_learner("rocchio", "category"), Evidence(turns=(turn([0, 1], [YES, NO]),)), context, 2)
    assert (page.ids.tolist(), page.scores) == ([2, 3], pytest.approx([1, 0], abs=1e-6))


def test_mars_weighs_a_component_on_which_the_good_images_agree():
    good, library = np.array([[5, 1], [5, -1]] * 3), np.array([[1, 1], [-1, -1]])
    steady, varied = mars.intra_weights(good, library)
    assert steady / varied == pytest.approx(3**0.5)


def test_mars_weighs_the_descriptor_that_retrieves_the_good_images():
    distances = np.array([[1, 2, 3, 4], [1, 3, 2, 4], [4, 3, 2, 1]])
    assert mars.inter_weights(distances, 2, np.ones(3)) == pytest.approx([0.6, 0.2, 0.2])


def test_muse_agrees_with_equations_1_to_4_written_as_loops():
    colours = np.random.default_rng(0).integers(0, 4, (12, 11)).astype(np.float32) ** 2
    context = context_in_memory(np.eye(12, dtype=np.float32), {"hsv-partition": colours})
    v = np.zeros((3, 8))
    for i, target, f, j in product(range(3), range(8), range(11), range(4)):
        own, other = abs(colours[target + 4, f] - colours[[i, j], f])
        v[i, target] += NAMED_WEIGHTS[f] * (1 if own < other else 0.5 if own == other else 0)
    deviation = np.sqrt(((v - 2) ** 2).mean())
    p = 1 / (1 + np.exp((2 + 0.5 * deviation - v) / (1.5 * deviation)))
    s = p[0] * p[1] * (1 - p[2])
    evidence = Evidence(turns=(turn(range(4), [YES, YES, NO, SEEN]),))
    page = page_of(Muse([Choice("hsv-partition")], m=0.5, sigma=1.5), evidence, context, 8)
    assert page.ids.tolist() == (np.argsort(-s) + 4).tolist()
    assert page.scores == pytest.approx(np.sort(s / s.sum())[::-1], rel=1e-4)


def test_muse_shows_a_random_page_only_after_no_marks():
    context, marked, ignored = grouped_library(100), turn([0, 1], [YES, NO]), turn([2, 3], [SEEN, SEEN])
    for turns, different in (((marked, ignored), 3), ((ignored, marked), 1)):
        pages = [page_of(make_learner("muse", "target"), Evidence(turns=turns), context, 9, seed) for seed in range(3)]
        assert len({tuple(page.ids) for page in pages}) == different


def clustering_of(labels):
    apart = 1 - np.eye(2, dtype=np.float32)
    return Clustering(np.arange(len(labels)), np.array(labels), np.zeros(len(labels)), np.arange(2), apart, 1.0)


def test_clusters_start_even_and_the_descriptor_that_explains_the_marks_gains():
    telling, useless = clustering_of([0, 0, 1, 1, 0, 1, 1]), clustering_of([0, 1, 0, 1, 0, 0, 1])
    ids, prior, even = np.array([4, 5, 6, 99]), np.full(4, 0.25), np.array([0.5, 0.5])
    start = [muse_clusters.update(one, [], ids, prior) for one in (telling, useless)]
    assert start[0].clusters == pytest.approx([0.25, 0.5, 0.25])
    assert muse_clusters.target_terms(start, even).sum(axis=0) == pytest.approx(prior)

    beliefs = [
        muse_clusters.update(one, [turn(range(4), [YES, YES, NO, NO])], ids, prior) for one in (telling, useless)
    ]
    relevance = muse_clusters.relevance(beliefs, even)
    targets = muse_clusters.target_terms(beliefs, relevance).sum(axis=0)
    assert relevance[0] > relevance[1]
    assert (targets.argmax(), targets.sum()) == (0, pytest.approx(1))


def test_the_cluster_display_is_not_greedy():
    terms, labels = np.array([[0.3, 0.29, 0.28, 0.13]]), np.array([[0, 0, 0, 1]])
    assert muse_clusters.varied_display(terms, labels, 3).tolist() == [0, 1, 3]


def test_pichunter_expected_entropy_agrees_with_enumeration():
    rng = np.random.default_rng(0)
    posterior, distances, expected = rng.dirichlet(np.ones(6)), rng.random((2, 6)), 0
    odds = np.exp(-distances / pichunter.SIGMA)
    for pick in range(2):
        joint = (posterior * ((1 - pichunter.LAPSE) * odds[pick] / odds.sum(axis=0) + pichunter.LAPSE / 2))[2:]
        expected -= (joint * np.log(joint / joint.sum())).sum()
    assert pichunter.expected_entropy(posterior, distances, np.array([0, 1])) == pytest.approx(expected)


def test_pichunter_shows_both_halves_of_a_library_at_first():
    context = grouped_library(40, groups=2, noise=0.05)
    for seed in range(8):
        assert sorted(page_of(make_learner("pichunter", "target"), Evidence(), context, 2, seed).ids % 2) == [0, 1]


def test_pichunter_follows_hidden_keywords_between_images_that_look_the_same():
    words = [frozenset(one.split()) for one in ("cat pet", "car", "", "car", "cat", "tree")]
    assert pichunter.keyword_overlap(words[:1], words) == pytest.approx(np.array([[1, 0, 0, 0, 0.5**0.5, 0]]))
    context = replace(grouped_library(6, groups=1, noise=0), keywords=lambda ids: [words[at] for at in ids])
    page = page_of(make_learner("pichunter", "target"), Evidence(turns=(turn([0, 1], [YES, NO]),)), context, 4)
    assert page.ids[[0, -1]].tolist() == [4, 3]
