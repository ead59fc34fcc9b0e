"""Which images the default method files, how sure it is, and how it links categories."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.crowd import Crowd
from feedback.votes import NO, SEEN, UNSURE, YES
from search.space import ExactSpace
from tests.taxonomy.consensus.office import EACH, IMAGES, Office, exactly, members, rebuilt, subject, vectors_of


@pytest.fixture
def office():
    return Office()


def confidence_after(vote, prompted=False):
    """Of an untypical member that nobody has marked, once one more person gives it `vote`."""
    office, vectors = Office(), vectors_of(np.arange(IMAGES) // EACH)
    vectors[0] = 0.8 * vectors[0] + 0.35 * vectors[EACH]
    vectors[0] /= np.linalg.norm(vectors[0])
    ballots = []
    for user in range(6):
        yes, rest = office.page(subject(0), 20)
        yes = yes[yes > 0]
        ballots.append(office.ballot(user, yes[:12], rest[:25], [*yes[12:], *rest[25:]]))
    last = ballots.pop()
    if vote is not None:
        marks = {"images": 0, "votes": np.int8(vote), "prompted": prompted}
        last = replace(last, **{name: np.append(getattr(last, name), value) for name, value in marks.items()})
    (finding,) = rebuilt([*ballots, last], ExactSpace.of(vectors)).findings
    return finding.confidence[finding.members == 0].sum()


def test_each_kind_of_mark_counts_for_what_it_is_worth():
    yes, unmarked, seen, no = map(confidence_after, (YES, None, SEEN, NO))
    assert yes > confidence_after(YES, prompted=True) > unmarked > seen > no
    assert confidence_after(UNSURE) == unmarked


def blurred_members(seed):
    """Each member's confidence and whether it belongs, where subjects blur so that some are in real doubt."""
    truth = np.arange(1200) // 150
    space = ExactSpace.of(vectors_of(truth, seed, blur=0.25))
    concepts = {str(number): np.flatnonzero(truth == number) for number in range(8)}
    findings = rebuilt([search.ballot for search in Crowd(concepts, seed).searches(space.ids, 80)], space).findings
    confidence = np.concatenate([finding.confidence for finding in findings])
    right = np.concatenate([truth[f.members] == np.bincount(truth[f.members]).argmax() for f in findings])
    return confidence, right


def test_confidence_is_calibrated():
    confidence, right = np.hstack([blurred_members(seed) for seed in range(3)])
    for low, high, tolerance in ((0.5, 0.9, 0.1), (0.9, 0.98, 0.02), (0.98, 1, 0.005)):
        band = (confidence > low) & (confidence <= high)
        assert band.sum() > 150
        assert right[band].mean() == pytest.approx(confidence[band].mean(), abs=tolerance)


def test_members_that_nobody_marked_are_predicted_and_known_as_such(office):
    ballots = office.searches([1, 2, 3], subject(0), matches=8)
    (finding,) = rebuilt(ballots).findings
    assert finding.members.tolist() == subject(0).tolist()
    assert set(finding.members[finding.voted]) == {i for b in ballots for i in b.images[b.votes == YES]}


def test_people_who_tick_a_third_of_a_page_of_matches_make_a_category(office):
    space = ExactSpace.of(vectors_of(np.arange(1000) // 100))
    pages = [office.rng.permutation(100)[:25] for _ in range(6)]
    (finding,) = rebuilt([office.ballot(n, page[:9], seen=page[9:]) for n, page in enumerate(pages)], space).findings
    assert finding.members.max() < 100
    assert len(finding.members) > 60


def test_a_category_that_looks_cannot_predict_takes_only_voted_members(office):
    donated = office.rng.permutation(IMAGES)[:40]
    marked = donated[:30]
    ballots = []
    for user in range(5):
        _, rest = office.page(donated)
        ballots.append(office.ballot(user, office.rng.permutation(marked)[:25], rest))
    (finding,) = rebuilt(ballots).findings
    assert not finding.predictable
    assert finding.members.tolist() == sorted(marked)


@pytest.mark.parametrize("seed", range(6))
def test_one_saved_search_predicts_only_if_its_images_look_alike(seed):
    office = Office(seed)
    unrelated = office.rng.permutation(IMAGES)[:16]
    for wanted, matches in ((unrelated, 16), (subject(0), 5)):
        ballot = office.search(1, wanted, matches, anchor="saved", vouched=True, saved=True)
        assert members(rebuilt([ballot])) == exactly(wanted)


def test_a_category_can_have_two_parents(office):
    wanted = [subject(0, 1), subject(1, 2), subject(1)]
    consensus = rebuilt([b for images in wanted for b in office.searches(range(5), images, matches=24)])
    assert members(consensus) == exactly(*wanted)
    first_images = [(finding.members[0] // EACH, len(finding.members)) for finding in consensus.findings]
    links = {(first_images[parent], first_images[child]) for parent, child in consensus.links}
    assert links == {((0, 80), (1, 40)), ((1, 80), (1, 40))}


def test_a_grandparent_is_linked_through_the_parent_only(office):
    wanted = [subject(0, 1, 2, 3), subject(0, 1), subject(0)]
    consensus = rebuilt([b for images in wanted for b in office.searches(range(5), images, matches=24)])
    sizes = [len(finding.members) for finding in consensus.findings]
    assert sorted((sizes[parent], sizes[child]) for parent, child in consensus.links) == [(80, 40), (160, 80)]


def test_anchors_hold_unlike_searches_together_and_like_ones_apart(office):
    ballots = [office.search(n, subject(n % 2), anchor="both", vouched=True) for n in range(4)]
    ballots += [office.search(n, subject(2), anchor=f"name {n}", vouched=True) for n in range(2)]
    groups = sorted(sorted(finding.ballots) for finding in rebuilt(ballots).findings)
    assert groups == [[1, 2, 3, 4], [5], [6]]
