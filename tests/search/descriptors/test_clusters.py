from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_score

from search.clusters import UNKNOWN, cluster_library, pam, silhouette
from search.descriptors.features import StoredInMemory
from search.space import ExactSpace, unit


def scattered(seed, count=14):
    points = np.random.default_rng(seed).random((count, 2), np.float32)
    return np.linalg.norm(points[:, None] - points, axis=2)


@given(st.integers(0, 1000), st.integers(1, 5))
def test_no_swap_improves_pam(seed, count):
    distances = scattered(seed)
    medoids = pam(distances, count)
    assert len(set(medoids)) == count
    for place, other in product(range(count), range(len(distances))):
        swapped = [*np.delete(medoids, place), other]
        assert distances[:, swapped].min(axis=1).sum() >= distances[:, medoids].min(axis=1).sum() - 1e-3


@given(st.integers(0, 1000))
def test_silhouette_agrees_with_scikit_learn(seed):
    distances, labels = scattered(seed), np.array([0] * 6 + [2] * 7 + [5])
    expected = silhouette_score(distances, labels, metric="precomputed")
    assert silhouette(distances, labels) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("count", "groups"), [(60, 4), (640, 8)], ids=["PAM", "CLARA"])
def test_the_silhouette_finds_the_number_of_groups(count, groups):
    truth, ids = np.arange(count) % groups, 3 * np.arange(count) + 1
    vectors = unit(np.eye(16)[truth] + np.random.default_rng(0).normal(0, 0.05, (count, 16)))
    clustering = cluster_library("embedding", ExactSpace.of(vectors, ids), StoredInMemory())
    assert adjusted_rand_score(truth, clustering.labels_of(ids)) == 1
    assert [clustering.members(label)[0] for label in range(groups)] == clustering.medoids.tolist()
    assert clustering.labels_of(np.array([0, 10**6])).tolist() == [UNKNOWN, UNKNOWN]


@pytest.mark.parametrize("count", [0, 1, 10])
def test_copies_make_one_cluster(count):
    space = ExactSpace.of(unit(np.ones((count, 4), np.float32)))
    stored = StoredInMemory(space.ids, {"tamura": np.ones((count, 3), np.float32)})
    clustering = cluster_library("tamura", space, stored)
    assert (len(clustering.medoids), clustering.labels.tolist()) == (min(count, 1), [0] * count)
