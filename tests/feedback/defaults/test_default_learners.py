"""The default learners on made-up libraries in which each kind of image is a cloud around its own centre."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback.learners.base import Context, Evidence, Turn
from feedback.learners.category import CategoryLearner
from feedback.learners.target import TargetLearner
from feedback.votes import NO, SEEN, UNSURE, YES
from search.descriptors.features import StoredInMemory
from search.space import NO_IDS, ExactSpace, best, unit

EACH = 40


class Library:
    def __init__(self, kinds=15, spread=0.8, dimensions=48):
        rng = np.random.default_rng(0)
        self.centres = unit(rng.normal(size=(kinds, dimensions)))
        self.kind = np.repeat(np.arange(kinds), EACH)
        self.vectors = unit(self.centres[self.kind] + spread * unit(rng.normal(size=(len(self.kind), dimensions))))
        self.context = Context(ExactSpace.of(self.vectors))

    def of_kind(self, kind):
        return np.flatnonzero(self.kind == kind)

    def taught(self, *categories):
        return Context(self.context.space, ListedCrowd(dict(enumerate(categories, 7))))


@dataclass
class ListedCrowd:
    categories: dict

    def memberships(self, ids):
        held = {key: np.isin(ids, members) for key, members in self.categories.items() if np.isin(ids, members).any()}
        return np.array(list(held), np.int64), np.array(list(held.values()), np.float32).reshape(len(held), len(ids)).T

    def members(self, category):
        return self.categories[category]


CLEAR, BLURRED = Library(), Library(spread=2.0)


def turn(ids, votes):
    return Turn(np.array(ids), np.broadcast_to(votes, len(ids)).astype(np.int8))


def ask(learner, context, size=9, **evidence):
    return learner().page(Evidence(**evidence), context, size, np.random.default_rng(0))


def matches_found(context, matches, wrong=0.0, marking=True, **query):
    rng, turns = np.random.default_rng(matches[0]), ()
    for _ in range(4):
        shown = ask(CategoryLearner, context, turns=turns, **query).ids
        agrees = np.isin(shown, matches) != (rng.random(len(shown)) < wrong)
        turns += (turn(shown, np.where(agrees, YES, NO) if marking else SEEN),)
    return np.isin(Evidence(turns=turns).spent, matches).sum()


@pytest.mark.parametrize("learner", [CategoryLearner, TargetLearner])
@given(
    count=st.sampled_from([0, 1, 2, 10, 150, 2100]),
    size=st.sampled_from([1, 9, 200]),
    votes=st.sampled_from([[YES], [NO], [SEEN], [UNSURE], [YES, NO, SEEN, UNSURE]]),
    typed=st.booleans(),
    examples=st.integers(0, 2),
    identical=st.booleans(),
)
def test_pages_are_full_and_never_repeat(learner, count, size, votes, typed, examples, identical):
    rng = np.random.default_rng(count)
    vectors = unit(np.ones((count, 16)) if identical else rng.normal(size=(count, 16)))
    ids = 3 * np.arange(count) + 5
    context = Context(ExactSpace.of(vectors, ids), ListedCrowd({1: np.arange(100)}))
    text, turns = unit(rng.normal(size=16)) if typed else None, ()
    for _ in range(4):
        evidence = Evidence(text, ids[:examples], turns, withheld=ids[4:5])
        page = learner().page(evidence, context, size, rng)
        unspent = np.setdiff1d(ids, evidence.spent)
        assert len(np.intersect1d(page.ids, unspent)) == len(page.ids) == min(size, len(unspent))
        assert np.isfinite(page.scores).all()
        assert (np.diff(page.scores) <= 0).all()
        assert page.likely is None or page.likely <= page.matches_left <= len(unspent)
        assert set(page.prompted) <= set(page.ids)
        turns += (turn(page.ids, rng.choice(votes, len(page.ids))),)


@pytest.mark.parametrize("learner", [CategoryLearner, TargetLearner])
def test_thousands_of_marks_need_only_a_bounded_number_of_vectors(learner):
    library, fetched = Library(kinds=200), set()

    class Watched(ExactSpace):
        def vectors(self, ids):
            fetched.update(ids)
            return super().vectors(ids)

    pages = np.random.default_rng(0).permutation(len(library.kind))[:4000].reshape(-1, 200)
    turns = tuple(turn(page, np.where(library.kind[page] < 3, YES, NO)) for page in pages)
    page = ask(learner, Context(Watched.of(library.vectors)), turns=turns)
    assert (library.kind[page.ids] < 3).sum() >= 5
    assert len(fetched) < 2000


@pytest.mark.parametrize("learner", [CategoryLearner, TargetLearner])
def test_words_and_examples_each_steer_the_first_page(learner):
    assert set(CLEAR.kind[ask(learner, CLEAR.context, text=CLEAR.centres[2]).ids]) == {2}
    assert (CLEAR.kind[ask(learner, CLEAR.context, examples=CLEAR.of_kind(3)[:1]).ids] == 3).sum() >= 7


@pytest.mark.parametrize("learner", [CategoryLearner, TargetLearner])
def test_noes_alone_lead_elsewhere_and_keep_pages_varied(learner):
    kinds = CLEAR.kind[ask(learner, CLEAR.context, turns=(turn(CLEAR.of_kind(0)[:9], NO),)).ids]
    assert 0 not in kinds
    assert len(set(kinds)) >= 4


@pytest.mark.parametrize("wrong", [0, 0.1, 0.3])
@pytest.mark.parametrize("typed", [False, True])
def test_marks_are_never_worse_than_none(wrong, typed):
    gain = 0
    for kind in range(15):
        matches = BLURRED.of_kind(kind)
        query = {"text": BLURRED.vectors[matches[0]]} if typed else {"examples": matches[:1]}
        gain += matches_found(BLURRED.context, matches, wrong, **query)
        gain -= matches_found(BLURRED.context, matches, marking=False, **query)
    assert gain >= 0


def test_a_need_with_two_looks_gets_both_and_a_stray_yes_gets_nothing():
    yeses = turn([*CLEAR.of_kind(0)[:4], *CLEAR.of_kind(1)[:4], CLEAR.of_kind(2)[0]], YES)
    assert set(CLEAR.kind[ask(CategoryLearner, CLEAR.context, 50, turns=(yeses,)).ids]) == {0, 1}


def test_words_choose_between_the_looks_that_were_marked():
    turns = (turn([*CLEAR.of_kind(0)[:3], *CLEAR.of_kind(1)[:3]], YES),)
    for kind in (0, 1):
        assert set(CLEAR.kind[ask(CategoryLearner, CLEAR.context, turns=turns, text=CLEAR.centres[kind]).ids]) == {kind}


def test_seen_counts_only_beside_a_yes_and_unsure_never():
    def scores(first, rest):
        turns = (turn(CLEAR.of_kind(0)[1:9], [first] + [rest] * 7),)
        return ask(CategoryLearner, CLEAR.context, examples=np.array([0]), turns=turns).scores.mean()

    assert scores(SEEN, SEEN) == scores(UNSURE, UNSURE)
    assert scores(YES, NO) < scores(YES, SEEN) < scores(YES, UNSURE)


def test_a_category_brings_members_that_look_different_and_is_named_for_them():
    alike, unlike = CLEAR.of_kind(0)[:8], CLEAR.of_kind(5)[:4]
    others = turn(CLEAR.of_kind(0)[8:20], NO)
    page = ask(CategoryLearner, CLEAR.taught(np.append(alike, unlike)), examples=alike[:5], turns=(others,))
    assert set(unlike) <= set(page.ids)
    assert {page.prompted[image] for image in unlike} == {7}
    assert set(page.prompted) <= {*alike, *unlike}


def test_a_wrong_category_is_no_trap():
    matches = CLEAR.of_kind(0)
    context = CLEAR.taught(*[np.append(matches[0], CLEAR.of_kind(1))] * 5)
    assert matches_found(context, matches, examples=matches[:1]) >= 32


def test_estimates_wait_for_marks_and_then_find_where_the_matches_end():
    matches = CLEAR.of_kind(0)
    first = ask(CategoryLearner, CLEAR.context, examples=matches[:1], text=CLEAR.centres[0])
    assert (first.likely, first.matches_left) == (None, None)
    page = ask(CategoryLearner, CLEAR.context, 40, turns=(turn(matches[:20], YES), turn(np.arange(1, 10) * EACH, NO)))
    assert page.likely == pytest.approx(20, abs=2)
    assert page.matches_left == pytest.approx(20, abs=5)


def test_a_first_target_page_covers_the_library():
    library = Library(kinds=9, spread=0.5)
    assert set(library.kind[ask(TargetLearner, library.context).ids]) == set(range(9))


@pytest.mark.parametrize(("yeses", "noes", "gain"), [(1, 3, 4), (1, 0, 4), (3, 3, 4), (0, 3, 1.5)])
@pytest.mark.parametrize("kinds", [15, 60])
def test_any_style_of_marking_finds_a_target_sooner_than_chance(yeses, noes, gain, kinds):
    library, rng, pages = Library(kinds=kinds, dimensions=12), np.random.default_rng(0), []
    eye = unit(library.vectors * rng.uniform(0.5, 1.5, 12))  # a searcher who weighs things differently
    for wanted in rng.choice(len(eye), 6):
        turns, shown = (), NO_IDS
        while wanted not in shown:
            shown = TargetLearner().page(Evidence(turns=turns), library.context, 9, rng).ids
            closest_first = shown[best(eye[shown] @ eye[wanted], 9)]
            turns += (turn(closest_first, [YES] * yeses + [SEEN] * (9 - yeses - noes) + [NO] * noes),)
        pages.append(len(turns))
    assert np.mean(pages) * gain < len(eye) / 9 / 2


def test_colour_tells_apart_targets_that_the_embedding_cannot():
    space, colour = ExactSpace.of(unit(np.ones((60, 8)))), np.arange(60) % 3
    stored = StoredInMemory(space.ids, {"colour-histogram": np.eye(64, dtype=np.float32)[colour]})
    turns = tuple(turn([at, at + 1, at + 2], [NO, YES, NO]) for at in (0, 3, 6))
    assert colour[ask(TargetLearner, Context(space, descriptors=stored), 3, turns=turns).ids[0]] == 1
    assert np.ptp(ask(TargetLearner, Context(space), 3, turns=turns).scores) < 1e-4
