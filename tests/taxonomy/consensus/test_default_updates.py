"""The default method follows changes of marks and images, and ends where a rebuild would."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.votes import NO, SEEN, UNSURE, YES
from search.space import ExactSpace
from taxonomy.consensus.base import Ballot, Change, Quorum
from taxonomy.consensus.default import DefaultMethod, backing
from tests.taxonomy.consensus.office import (
    IMAGES,
    QUORUM,
    SPACE,
    Office,
    exactly,
    fed,
    members,
    rebuilt,
    subject,
    vectors_of,
)


@pytest.fixture
def office():
    return Office()


def started(ballots, space=SPACE):
    method = DefaultMethod()
    return method, method.rebuild(ballots, space, QUORUM)


def test_a_round_leaves_other_categories_untouched(office):
    method, before = started(office.searches([1, 2, 3], subject(0)) + office.searches([1, 2, 3], subject(1)))
    after = fed([office.search(4, subject(1))], method)
    assert after.findings[0] is before.findings[0]
    assert len(after.findings[1].ballots) == 4


def test_a_withdrawn_search_takes_the_quorum_with_it(office):
    method, before = started(office.searches([1, 2, 3], subject(0)))
    assert members(before)
    assert members(method.update(Change(withdrawn=[2]), SPACE, QUORUM)) == []


def test_a_category_shrinks_when_marks_are_retracted(office):
    ballots = office.searches([1, 2, 3], subject(0, 1), matches=30)
    method, before = started(ballots)
    assert members(before) == exactly(subject(0, 1))
    kept = [~np.isin(ballot.images, subject(1)) for ballot in ballots]
    fewer = [
        replace(b, images=b.images[k], votes=b.votes[k], prompted=b.prompted[k])
        for b, k in zip(ballots, kept, strict=True)
    ]
    assert members(fed(fewer, method)) == exactly(subject(0))


def test_a_category_splits_once_people_tell_its_twins_apart(office):
    vectors = SPACE.matrix.copy()
    twins = np.arange(80)
    vectors[twins] = vectors_of(np.zeros(80, int), seed=1, blur=0.04) + 0.25 * np.eye(48)[20 + twins // 40]
    space = ExactSpace.of(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    rest = subject(2, 3, 4, 5)
    ballots = [office.ballot(n, subject(n % 2)[n::3], rest[n::6]) for n in range(4)]
    method = DefaultMethod()
    consensus = method.restore(ballots, [frozenset(range(1, 5))], space, QUORUM)
    assert members(consensus) == exactly(twins)
    for n in range(8):
        own, twin = (office.rng.permutation(subject(side))[:14] for side in (n % 2, 1 - n % 2))
        consensus = method.update(Change([office.ballot(4 + n, own, twin, rest[n::8])]), space, QUORUM)
    assert members(consensus) == exactly(subject(0), subject(1))


def test_two_halves_of_one_category_merge(office):
    ballots = office.searches(range(8), subject(0))
    method = DefaultMethod()
    method.restore(ballots, [frozenset(range(1, 5)), frozenset(range(5, 9))], SPACE, QUORUM)
    assert members(fed([office.search(9, subject(0))], method)) == exactly(subject(0))


@pytest.mark.parametrize("each", [5, 100])
def test_new_images_are_filed_and_strangers_are_not(office, each):
    method, _ = started(office.searches([1, 2, 3], subject(0)))
    grown = ExactSpace.of(np.vstack([SPACE.matrix, vectors_of(np.repeat([0, 1, 30], each), seed=1)]))
    assert members(method.update(Change(), grown, QUORUM)) == exactly(np.append(subject(0), IMAGES + np.arange(each)))


def test_images_that_go_missing_leave_and_come_back(office):
    method, _ = started(office.searches([1, 2, 3], subject(0)))
    assert members(method.update(Change(), SPACE.within(SPACE.ids[10:]), QUORUM)) == exactly(subject(0)[10:])
    assert members(method.update(Change(), SPACE, QUORUM)) == exactly(subject(0))


def test_a_restart_finds_what_was_there_and_finishes_what_was_begun(office):
    ballots = office.searches([1, 2, 3], subject(0)) + office.searches([1, 2], subject(1))
    method, groups = DefaultMethod(), [finding.ballots for finding in rebuilt(ballots).findings]
    assert members(method.restore(ballots, groups, SPACE, QUORUM)) == exactly(subject(0))
    assert members(fed([office.search(3, subject(1))], method)) == exactly(subject(0), subject(1))


@settings(max_examples=8)
@given(st.integers(0, 10_000))
def test_any_order_of_searches_ends_where_a_rebuild_does(seed):
    office, wanted = Office(seed), [subject(0), subject(1), subject(0, 1), subject(2)]
    ballots = [ballot for images in wanted for ballot in office.searches(range(5), images, matches=20)]
    ballots += [office.clicks(9) for _ in range(3)]
    live = fed(list(office.rng.permutation(ballots)))
    assert members(live) == members(rebuilt(ballots)) == exactly(*wanted)


SMALL = ExactSpace.of(vectors_of(np.arange(24) // 8))
image_sets = st.sets(st.integers(0, 23))


@st.composite
def any_ballot(draw):
    marks = draw(st.dictionaries(st.integers(0, 23), st.sampled_from([YES, YES, NO, SEEN, UNSURE]), min_size=1))
    images, votes = np.array(list(marks)), np.array(list(marks.values()), np.int8)
    anchor, vouched = draw(st.sampled_from([None, None, "a", "b"])), draw(st.booleans())
    prompted = np.isin(images, list(draw(image_sets)))
    return Ballot(draw(st.integers(0, 7)), draw(st.integers(0, 3)), images, votes, prompted, anchor, vouched)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(any_ballot(), st.sets(st.integers(0, 7), max_size=1), image_sets), max_size=12),
    st.integers(1, 3),
)
def test_whatever_happens_the_consensus_is_well_formed(steps, people):
    method, quorum, standing = DefaultMethod(), Quorum(people=people), {}
    method.rebuild([], SMALL, quorum)
    for ballot, withdrawn, missing in steps:
        space, withdrawn = SMALL.within(np.setdiff1d(SMALL.ids, list(missing))), withdrawn - {ballot.id}
        standing = {key: old for key, old in standing.items() if key not in withdrawn} | {ballot.id: ballot}
        consensus = method.update(Change([ballot], withdrawn), space, quorum)

        backing = [key for finding in consensus.findings for key in finding.ballots]
        assert len(backing) == len(set(backing))
        assert set(backing) <= set(standing)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(list(consensus.links)))
        assert all(0 < trust <= 1 for trust in consensus.trust.values())
        for finding in consensus.findings:
            own = [standing[key] for key in finding.ballots]
            assert space.holds(finding.members).all()
            assert ((finding.confidence >= 0.5) & (finding.confidence <= 1)).all()
            assert set(finding.members[finding.voted]) <= {i for b in own for i in b.images[b.votes == YES]}
            assert len({b.anchor for b in own} - {None}) <= 1
            assert any(b.vouched for b in own) or (len(own) >= 3 and len({b.user for b in own}) >= people)


def restored_in_halves(each):
    office = Office()
    halves = [office.searches(range(each), subject(0)) for _ in range(2)]
    groups = [frozenset(ballot.id for ballot in half) for half in halves]
    return DefaultMethod().restore([*halves[0], *halves[1]], groups, SPACE, QUORUM)


@pytest.mark.parametrize("each", [4, 12])
def test_two_groups_of_one_subject_do_not_keep_each_other_out(each):
    assert members(restored_in_halves(each)) == exactly(subject(0))


def test_two_groups_with_the_same_members_are_one_category_with_the_backing_of_both(monkeypatch):
    monkeypatch.setattr(backing, "SIGNIFICANT", -np.inf)  # as if each had earned its place
    (finding,) = restored_in_halves(6).findings
    assert (finding.members.tolist(), len(finding.ballots)) == (subject(0).tolist(), 12)
