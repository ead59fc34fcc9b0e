from html.parser import HTMLParser

import numpy as np
import pytest

from feedback.evaluation import Contender, Plan, contenders_of, descriptors_to_evaluate, evaluate
from feedback.evaluation.searchers import Searcher, Truth
from feedback.evaluation.trials import Hunt, category_test, chance_pages, hunt
from feedback.learners.base import Page
from feedback.simulation import subjects
from feedback.votes import NO, YES
from search.descriptors.features import Choice
from tests.feedback.learners.libraries import grouped_library

CONTEXT = grouped_library(100)
FOLDERS = [f"group {at % 10}" for at in range(100)]
TRUTH = Truth(CONTEXT.space.ids, FOLDERS)


class InOrder:
    def page(self, evidence, context, size, rng):
        ids = np.setdiff1d(context.space.ids, evidence.spent)[:size]
        return Page(ids, -ids.astype(np.float32))


def test_chance_matches_the_papers_baselines():
    assert chance_pages(1100, Plan(most_pages=999)) == pytest.approx(61.6, abs=0.1)
    assert chance_pages(100, Plan(page_size=4)) == 13
    assert chance_pages(4, Plan(page_size=1, most_pages=2)) == 1.75


def test_a_hunt_counts_pages_and_ranks():
    searcher = Searcher("cautious", TRUTH, CONTEXT)
    assert hunt(InOrder(), CONTEXT, searcher, 30, Plan()) == Hunt(4, True, (22, 13, 4))
    assert hunt(InOrder(), CONTEXT, searcher, 30, Plan(most_pages=2)) == Hunt(2, False, (22, 13))


@pytest.mark.parametrize(("ranks", "steady"), [((9, 9, 2), True), ((9, 12, 2), False), ((9,), None)])
def test_steady_or_oscillating(ranks, steady):
    assert Hunt(4, True, ranks).steady is steady


def test_precision_by_round_worked_by_hand():
    truth = Truth(CONTEXT.space.ids, ["first"] * 13 + [""] * 87)
    result = category_test(InOrder(), CONTEXT, truth, Plan(rounds=3, examples=2))
    assert (result.precision, result.found) == (pytest.approx((1, 1 / 3, 0)), 1)


@pytest.mark.parametrize(
    ("profile", "yeses", "least_noes"),
    [("cautious", 1, 1), ("moderate", 2, 2), ("aggressive", 3, 4), ("semantic", 3, 4)],
)
def test_profiles(profile, yeses, least_noes):
    shown = np.array([10, 20, 30, 1, 2, 3, 4, 5, 6])
    votes = Searcher(profile, TRUTH, CONTEXT).marks(0, shown, np.random.default_rng(0))
    assert (votes[:3] == YES).sum() == (votes == YES).sum() == yeses
    assert (votes[3:] == NO).sum() == (votes == NO).sum() >= least_noes


def test_a_folder_includes_its_sub_folders():
    truth = Truth(np.arange(5), ["all/a/x", "all/a/x", "all/a", "all/b", "all"])
    assert {name: ids.tolist() for name, ids in truth.categories.items()} == {"all/a": [0, 1, 2], "all/a/x": [0, 1]}


@pytest.mark.parametrize("folders", [[], ["a"], ["", ""], ["a", "a"], ["a", "b"]])
def test_unsorted_images_are_refused(folders):
    with pytest.raises(ValueError, match="sub-folders"):
        evaluate(grouped_library(len(folders)), folders)


def test_a_bad_plan_is_refused():
    with pytest.raises(ValueError, match="page size must be at least 1"):
        Plan(page_size=0)


def test_a_library_smaller_than_a_page():
    report = evaluate(grouped_library(3), ["a", "a", "b"], plan=Plan(examples=2))
    assert {(report.effectiveness(row.hunts), row.category.found) for row in report.rows} == {(1, 1)}
    assert report.html().count("<svg") == 3


def test_a_learner_beats_random_browsing_and_the_report_shows_it():
    contenders = [Contender("random"), Contender("pichunter", (Choice("gabor", 2, "l2"),))]
    assert descriptors_to_evaluate(contenders) == {"colour-histogram", "gabor"}
    report = evaluate(CONTEXT, FOLDERS, contenders, Plan(page_size=4, examples=5), title="<script>x</script>")
    chance, learnt = (report.effectiveness(row.hunts) for row in report.rows)
    assert 0.7 < chance < 1.4 < 2 < learnt
    assert any(
        line.startswith("pichunter (gabor:2:l2)") and f"{learnt:.1f}" in line for line in report.text().split("\n")
    )

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(report.html())
    assert [tags.count(tag) for tag in ("table", "svg", "polyline", "script", "link")] == [3, 3, 4, 0, 0]


def test_each_method_meets_each_set_of_descriptors_that_it_can_take():
    contenders = contenders_of(["default", "muse", "muse"], ["gabor", "tamura:2, moments::l1"])
    assert [one.label for one in contenders] == ["default", "muse (gabor)", "muse (tamura:2, moments:1:l1)"]
    assert "organise" not in [one.label for one in contenders_of([], [])]


@pytest.mark.parametrize(
    ("methods", "written", "cause"),
    [
        (["magic"], "gabor", "no method"),
        (["rocchio"], "gabor", "only for"),
        ([], "gabor,", "no descriptor"),
        ([], "gabor:much", "above 0"),
        ([], "gabor:1:l1:l2", "no distance"),
    ],
)
def test_badly_written_contenders_are_refused(methods, written, cause):
    with pytest.raises(ValueError, match=cause):
        contenders_of(methods, [written])


def test_a_crowds_subjects_are_the_folders_that_are_large_enough_each_once():
    folders = ["a/only"] * 8 + ["b/x"] * 9 + ["b/y"] * 3 + [""] * 10
    assert [len(ids) for ids in subjects.of_folders(np.arange(30), folders)] == [12, 9, 8]


def test_unsorted_pictures_give_a_crowd_their_groups_and_families_of_them():
    groups = [set((ids % 10).tolist()) for ids in subjects.of_looks(grouped_library(200, noise=0.2).space)]
    assert sorted(min(group) for group in groups if len(group) == 1) == list(range(10))
    assert any(len(group) > 1 for group in groups)
