"""Whose marks the default method believes, and how many it needs."""

from dataclasses import replace

import numpy as np
import pytest

from taxonomy.consensus.base import Quorum
from tests.taxonomy.consensus.office import IMAGES, SUBJECTS, Office, exactly, fed, members, rebuilt, subject

both_ways = pytest.mark.parametrize("conclude", [rebuilt, fed])


@pytest.fixture
def office():
    return Office()


@pytest.mark.parametrize(
    ("users", "people", "is_proposed"),
    [
        ([1, 2, 3], 3, True),
        ([1, 2], 2, False),
        ([1, 1, 2, 2, 2], 3, False),
        ([1, 1, 2], 2, True),
        ([1, 1, 1], 1, True),
        ([1, 1], 1, False),
        ([1, 2, 3, 4], 5, False),
    ],
)
def test_a_category_needs_three_searches_and_enough_people(office, users, people, is_proposed):
    consensus = rebuilt(office.searches(users, subject(0)), quorum=Quorum(people=people))
    assert members(consensus) == (exactly(subject(0)) if is_proposed else [])


def test_a_search_that_is_vouched_for_needs_nobody_else(office):
    assert members(rebuilt([office.search(1, subject(0), vouched=True)])) == exactly(subject(0))


@both_ways
def test_random_clickers_neither_create_nor_bend_a_category(office, conclude):
    ballots = office.searches([1, 2, 3], subject(0)) + [office.clicks(user) for user in range(10, 16) for _ in range(4)]
    consensus = conclude(list(office.rng.permutation(ballots)))
    assert members(consensus) == exactly(subject(0))
    assert max(consensus.trust[user] for user in range(10, 16)) < 0.5 < min(consensus.trust[user] for user in (1, 2, 3))


@both_ways
def test_approval_lends_no_credit_to_the_clickers_in_a_category(office, conclude):
    ballots = office.searches([1, 2, 3], subject(0)) + [office.clicks(user) for user in (10, 11) for _ in range(8)]
    consensus = conclude([replace(ballot, anchor="approved", vouched=True) for ballot in ballots])
    assert members(consensus) == exactly(subject(0))
    assert max(consensus.trust[user] for user in (10, 11)) < 0.5 < min(consensus.trust[user] for user in (1, 2, 3))


def test_a_rebuild_trusts_regular_searchers_who_have_a_few_scattered_searches_each(office):
    ballots = [office.search(user, subject(turn % 2)) for user in range(3) for turn in range(8)]
    consensus = rebuilt(ballots + [office.clicks(user) for user in range(3) for _ in range(3)])
    assert members(consensus) == exactly(subject(0), subject(1))


def test_a_saved_search_counts_in_full_and_costs_no_trust_whatever_it_looks_like(office):
    clicks, unrelated = [office.clicks(9) for _ in range(30)], office.rng.permutation(IMAGES)[:16]
    consensus = rebuilt([*clicks, office.search(9, unrelated, anchor="donor", vouched=True, saved=True)])
    assert members(consensus) == exactly(unrelated)
    assert consensus.trust[9] == rebuilt(clicks).trust[9] < 0.5


@both_ways
def test_people_who_say_yes_to_everything_neither_create_nor_bend_a_category(office, conclude):
    ballots = office.searches([1, 2, 3], subject(0))
    for user in (10, 11, 12):
        ballots += [office.ballot(user, np.concatenate(office.page(subject(n)))) for n in (0, 0, 1, 1)]
        ballots.append(office.ballot(user, np.arange(IMAGES)))
    assert members(conclude(ballots)) == exactly(subject(0))


def test_a_clicker_does_not_make_up_a_quorum(office):
    ballots = office.searches([1, 2, 9], subject(0)) + [office.clicks(9) for _ in range(8)]
    assert members(rebuilt(ballots)) == []


@pytest.mark.parametrize("people", [1, 3])
def test_a_hundred_repeats_are_one_search(office, people):
    once = office.search(1, subject(0))
    assert members(rebuilt([replace(once, id=n) for n in range(100)], quorum=Quorum(people=people))) == []


def test_the_same_marks_after_other_queries_are_searches_of_their_own(office):
    once = office.search(1, subject(0))
    ballots = [replace(once, id=n, query=f"wording {n}") for n in range(3)]
    assert members(rebuilt(ballots, quorum=Quorum(people=1))) == exactly(subject(0))


def test_a_hundred_repeats_with_small_changes_do_not_outvote_three_people(office):
    pet, rest = subject(1)[:3], subject(2, 3, 4)
    ballots = [office.ballot(user, subject(0)[user::2], pet, rest[user::3]) for user in (1, 2, 3)]
    for _ in range(100):
        ballots.append(office.ballot(9, [*subject(0)[:20], *pet], seen=office.rng.permutation(rest)[:30]))
    assert members(rebuilt(ballots)) == exactly(subject(0))


@both_ways
def test_briefs_and_abandoned_searches_propose_nothing_and_cost_no_trust(office, conclude):
    real = office.searches([1, 2, 3], subject(0))
    briefs = [office.brief(1 + n % 3, subject(1 + n % (SUBJECTS - 1))) for n in range(30)]
    abandoned = [office.ballot(user, no=subject(user)[:9], seen=subject(user)[9:]) for user in (1, 2, 3)]
    abandoned += [office.ballot(user, subject(5)[user : user + 1], seen=subject(6)) for user in (1, 2, 3)]
    consensus, without = conclude(briefs + abandoned + real), conclude(real)
    assert members(consensus) == exactly(subject(0))
    assert all(consensus.trust[user] >= without.trust[user] for user in (1, 2, 3))


def test_suggestions_that_are_only_accepted_make_no_category(office):
    assert members(rebuilt(office.searches([1, 2, 3, 4], subject(0), prompted=subject(0)))) == []


@both_ways
def test_a_planted_category_fades_when_its_suggestions_are_refused(office, conclude):
    planted = office.rng.permutation(IMAGES)[:30]
    ballots = office.searches([20, 21, 22], planted, matches=30)
    assert members(conclude(ballots)) == exactly(planted)
    for user in range(7):
        wanted = subject(user % 2)
        suggested = office.rng.permutation(np.setdiff1d(planted, wanted))[:6]
        yes, rest = office.page(wanted)
        ballots.append(office.ballot(user, yes, suggested, np.setdiff1d(rest, suggested), prompted=suggested))
    assert members(conclude(ballots)) == exactly(subject(0), subject(1))


@both_ways
def test_wrong_members_planted_in_a_category_leave_under_honest_use(office, conclude):
    wrong = subject(1)[:8]
    ballots = [
        office.ballot(user, [*subject(0)[user % 2 :: 2], *wrong], subject(1)[8:], subject(user - 18))
        for user in (20, 21, 22)
    ]
    assert members(conclude(ballots)) == exactly(np.append(subject(0), wrong))
    for user in range(8):
        yes, rest = office.page(subject(0))
        ballots.append(office.ballot(user, yes, wrong, np.setdiff1d(rest, wrong), prompted=wrong))
    assert members(conclude(ballots)) == exactly(subject(0))
