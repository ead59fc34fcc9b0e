import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback.votes import NO, YES
from search.space import ExactSpace, unit
from taxonomy.consensus.base import Ballot, Change, Quorum
from taxonomy.consensus.paper import PaperMethod

SPACE = ExactSpace.of(unit(np.random.default_rng(0).normal(size=(60, 8))))
QUORUM = Quorum()


def ballot(key, yes, user=None, space=SPACE, **more):
    """Answers every image, so that its positive set is exactly `yes`."""
    votes = np.where(np.isin(space.ids, list(yes)), YES, NO).astype(np.int8)
    return Ballot(key, key if user is None else user, space.ids, votes, np.zeros(len(votes), bool), **more)


def three(first, yes, **more):
    return [ballot(first + n, yes, **more) for n in range(3)]


def members(consensus):
    return [set(finding.members.tolist()) for finding in consensus.findings]


def started(ballots, space=SPACE):
    method = PaperMethod()
    return method, method.rebuild(ballots, space, QUORUM)


def test_a_finding_reports_its_vote():
    [finding] = started([ballot(0, range(9)), ballot(1, range(10)), ballot(2, range(11))])[1].findings
    assert (finding.ballots, finding.members.tolist()) == ({0, 1, 2}, list(range(10)))
    assert finding.confidence.tolist() == pytest.approx([1] * 9 + [2 / 3])
    assert finding.agreement == pytest.approx(178 / 180)


@pytest.mark.parametrize(
    ("new", "expected", "links"),
    [
        (range(50), [range(10), range(50)], [(1, 0)]),
        (range(2), [range(10), range(2)], [(0, 1)]),
        (range(2, 12), [range(12)], []),
        (range(30, 40), [range(10), range(30, 40)], []),
    ],
    ids=["parent", "child", "merge", "root"],
)
def test_figure_three(new, expected, links):
    method, before = started(three(0, range(10)))
    after = method.update(Change(three(3, new)), SPACE, QUORUM)
    assert (members(after), after.links) == ([set(each) for each in expected], links)
    assert (after.findings[0] is before.findings[0]) == (len(expected) == 2)


def test_ballots_wait_for_the_quorum_and_a_withdrawal_undoes_it():
    method, consensus = started([ballot(key, range(10), user=key % 2) for key in range(5)])
    assert members(consensus) == []
    assert members(method.update(Change([ballot(5, range(10))]), SPACE, QUORUM)) == [set(range(10))]
    assert members(method.update(Change(withdrawn=[5]), SPACE, QUORUM)) == []
    assert members(method.update(Change(), SPACE, Quorum(people=2))) == [set(range(10))]


def test_a_replaced_ballot_votes_again():
    method, _ = started(three(0, range(10)))
    assert members(method.update(Change(three(0, range(8))[:2]), SPACE, QUORUM)) == [set(range(8))]


def test_anchors_join_and_separate_and_a_vouched_ballot_needs_no_quorum():
    saved = [ballot(0, range(10), anchor="a", vouched=True), ballot(1, range(10), anchor="b", vouched=True)]
    method, _ = started([*saved, ballot(2, range(40, 50), anchor="a")])
    consensus = method.update(Change([ballot(3, range(20, 30), anchor="b")]), SPACE, QUORUM)
    assert [finding.ballots for finding in consensus.findings] == [{0, 2}, {1, 3}]


def test_a_new_image_may_enter_two_categories_or_none_and_a_lost_one_leaves():
    angles = np.radians([-30, 30, 10, 70, 20, 180])
    full = ExactSpace.of(np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32))
    early = full.within(np.arange(4))
    method, _ = started(three(0, [0, 1], space=early) + three(3, [2, 3], space=early), early)
    grown = method.update(Change(), full, QUORUM)
    assert members(grown) == [{0, 1, 4}, {2, 3, 4}]
    assert grown.findings[0].voted.tolist() == [True, True, False]
    assert members(method.update(Change(), full.within(np.arange(1, 4)), QUORUM)) == [{1}, {2, 3}]


def test_restore_keeps_stored_groups_and_clusters_the_rest():
    ballots = three(0, range(10)) + three(3, range(10, 20)) + three(6, range(30, 40))
    consensus = PaperMethod().restore(ballots, [frozenset({0, 1, 2, 3, 99}), frozenset({98})], SPACE, QUORUM)
    assert [finding.ballots for finding in consensus.findings] == [{0, 1, 2, 3}, {6, 7, 8}]


def test_an_empty_library():
    assert members(started([], SPACE.within(np.arange(0)))[1]) == []


def test_crossed_thresholds_are_refused():
    with pytest.raises(ValueError, match="T1 < T2"):
        PaperMethod(0.7, 0.3)


EVENTS = st.tuples(
    st.integers(0, 5), st.sets(st.integers(0, 7)), st.sampled_from([None, "a", "b"]), st.booleans(), st.integers(1, 8)
)


@given(st.lists(EVENTS, max_size=12))
def test_any_events_keep_the_contract(events):
    method, anchors = started([])[0], {}
    for key, yes, anchor, vouched, size in events:
        space, anchors[key] = SPACE.within(np.arange(size)), anchor
        change = Change([ballot(key, yes, space=space, anchor=anchor, vouched=vouched)])
        consensus = method.update(change, space, Quorum(2, 2))
        used = [key for finding in consensus.findings for key in finding.ballots]
        named = [name for finding in consensus.findings for name in {anchors[key] for key in finding.ballots} - {None}]
        assert len(used) == len(set(used))
        assert len(named) == len(set(named))
        assert all(len({anchors[key] for key in finding.ballots} - {None}) <= 1 for finding in consensus.findings)
        assert all(space.holds(finding.members).all() for finding in consensus.findings)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(consensus.links))
