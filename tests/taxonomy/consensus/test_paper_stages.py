import numpy as np
import pytest
from scipy.stats import ttest_rel

from search.space import ExactSpace
from taxonomy.consensus.paper import grouping
from taxonomy.consensus.paper.sets import expand, majority_vote, reject_filter
from taxonomy.consensus.paper.structure import ancestry, heavily_overlap, overlaps, parent_links

span = np.arange


def on_a_circle(*degrees):
    angles = np.radians(degrees)
    return ExactSpace.of(np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32))


@pytest.mark.parametrize(
    ("positives", "shown", "expected"),
    [([0], 2, [0, 1, 2]), ([0, 5], 3, [0, 1, 4, 5]), ([0, 1], 3, [0, 1]), ([2], 6, [2]), ([], 3, [])],
)
def test_a_positive_expands_to_n_over_m_neighbours(positives, shown, expected):
    assert expand(np.array(positives, int), shown, on_a_circle(0, 10, 30, 90, 120, 130)).tolist() == expected


def test_the_vote_needs_more_than_half():
    members, shares = majority_vote([np.array(s) for s in ([1, 2, 3], [1, 2, 3], [1, 2, 4], [1, 5])])
    assert (members.tolist(), shares.tolist()) == ([1, 2], [1, 0.75])


def test_the_reject_filter_admits_within_the_root_mean_square_radius():
    # Members at +-30 degrees: the centre is (0.866, 0) and the radius 0.5, which is reached at 30 degrees exactly.
    space = on_a_circle(-30, 30, 0, 29, -31, 180)
    assert reject_filter(span(2), span(2, 6), space).tolist() == [2, 3]
    assert reject_filter(span(1), span(2, 6), space).tolist() == []


def test_cosines_of_sets():
    cosines = grouping.set_cosines([span(4), span(3, 12), span(0)])
    np.testing.assert_allclose(cosines, [[1, 1 / 6, 0], [1 / 6, 1, 0], [0, 0, 0]], atol=1e-6)


def test_the_limit_decides_k():
    cosines = np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]])
    assert [len(grouping.pick_seeds(cosines, limit, np.random.default_rng(0))) for limit in (0.4, 0.6)] == [2, 3]


def test_k_means_moves_from_bad_seeds():
    # Centres 0 and 1, then 0 and 6, then 1 and 10.5.
    points = np.array([0, 1, 2, 10, 11], np.float32)
    assert grouping.k_means(np.outer(points, points), [0, 1]).tolist() == [0, 0, 0, 1, 1]


def test_shares_of_pairs_together():
    runs = np.array([[0, 0, 0, 0], [0, 1, 1, 1], [0, 1, 1, 2], [0, 0, 1, 1]])
    assert grouping.together(runs, [0, 1], [2, 3]).tolist() == [1, 0.5, 0.25, 0]


def test_the_t_test():
    # Leads 1, 1, 1, -1: mean 0.5, standard error 0.5, so t = 1 on 3 degrees of freedom.
    assert grouping.p_value(np.array([1.0, 1, 1, 0])) == pytest.approx(0.1955, abs=1e-4)
    shares = np.array([0.9, 0.4, 0.7, 0.8, 0.6])
    assert grouping.p_value(shares) == pytest.approx(ttest_rel(shares, 1 - shares, alternative="greater").pvalue)
    assert [grouping.p_value(np.full(9, share)) for share in (1.0, 0.5, 0.0)] == pytest.approx([0, 0.5, 1])


def test_nine_runs_in_ten_make_a_group_and_six_do_not():
    runs = np.array([[0, 0 if run < 9 else 1, 2, 2 if run < 6 else 3] for run in range(10)])
    assert grouping.stable_groups(runs) == [[0, 1], [2], [3]]


@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_the_number_of_groups_is_found(count):
    sets = [span(10) + 100 * group + shift for group in range(count) for shift in range(3)]
    assert grouping.group_sets(sets) == [[3 * group, 3 * group + 1, 3 * group + 2] for group in range(count)]


@pytest.mark.parametrize(
    ("child", "edge"),
    [(span(29), 1), (span(30), 0), (span(92, 102), 1), (span(93, 103), 0), (span(400), -1), (span(0), 0)],
)
def test_equation_one_is_strict_at_both_thresholds(child, edge):
    assert ancestry(overlaps([span(100), child]), 0.3, 0.7).tolist() == [[0, edge], [-edge, 0]]


def test_only_parents_stay_linked_and_a_child_may_have_two():
    categories = [span(100), span(20), span(4), span(-30, 4)]
    assert parent_links(ancestry(overlaps(categories), 0.3, 0.7)) == [(0, 1), (1, 2), (3, 2)]


def test_a_merge_needs_overlap_both_ways():
    assert [heavily_overlap(span(10), other, 0.7) for other in (span(8), span(7), span(15))] == [True, False, False]
