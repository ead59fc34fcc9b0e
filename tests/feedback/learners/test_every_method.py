import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback.evaluation.trials import answered
from feedback.learners import ranking
from feedback.learners.base import Evidence
from feedback.learners.registry import METHODS, make_learner, needed_descriptors
from feedback.votes import NO, SEEN, UNSURE, YES
from search.descriptors import TITLES
from search.descriptors.distances import DISTANCES
from search.descriptors.features import Choice
from tests.feedback.learners.libraries import grouped_library, turn

RANKING = [name for name in METHODS if name not in ("random", "organise")]  # those two only sample
CHOICES = st.builds(Choice, st.sampled_from(list(TITLES)), st.floats(0.01, 100), st.sampled_from([None, *DISTANCES]))


@cache
def library(count, copies):
    return grouped_library(count, *((1, 0) if copies else (3, 0.5)), ids=7 * np.arange(count) + 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@given(
    context=st.builds(library, st.sampled_from([0, 1, 2, 10, 40]), st.booleans()),
    size=st.sampled_from([1, 4, 9, 30]),
    marks=st.sampled_from([[SEEN], [NO], [YES], [UNSURE], [YES, NO], [YES, NO, SEEN, UNSURE]]),
    examples=st.integers(0, 2),
    words=st.booleans(),
    out_of_view=st.booleans(),
    choices=st.lists(CHOICES, max_size=2),
)
def test_pages_are_full_and_never_repeat(method, context, size, marks, examples, words, out_of_view, choices):
    rng, learner = np.random.default_rng(0), make_learner(method, "category", choices)
    evidence = Evidence(np.eye(24, dtype=np.float32)[0] if words else None, context.space.ids[:examples])
    for _ in range(5):
        page, left = learner.page(evidence, context, size, rng), set(context.space.ids) - set(evidence.spent)
        assert len(page.ids) == len(page.scores) == len(set(page.ids) & left) == min(size, len(left))
        assert np.isfinite(page.scores).all()
        hidden, shown = np.split(page.ids, [2 * out_of_view])
        evidence = answered(evidence, shown, rng.choice(marks, len(shown)).astype(np.int8))
        evidence = replace(evidence, withheld=np.append(evidence.withheld, hidden))


@pytest.mark.parametrize("pool", [4000, 40], ids=["whole", "candidates"])
@pytest.mark.parametrize("method", RANKING)
def test_an_example_or_words_bring_their_group(method, pool, monkeypatch):
    monkeypatch.setattr(ranking, "POOL", pool)
    context, learner = grouped_library(200), make_learner(method, "category")
    for evidence in (Evidence(examples=np.array([3])), Evidence(text=context.space.vectors(np.array([3]))[0])):
        assert (learner.page(evidence, context, 4, np.random.default_rng(0)).ids % 10 == 3).sum() >= 3


@pytest.mark.parametrize("method", [name for name in RANKING if name != "none"])
def test_marks_alone_bring_their_group(method):
    evidence = Evidence(turns=tuple(turn(range(at, at + 5), [NO, NO, SEEN, YES, NO]) for at in (0, 10)))
    page = make_learner(method, "target").page(evidence, grouped_library(200), 4, np.random.default_rng(0))
    assert (page.ids % 10 == 3).sum() >= 3


@pytest.mark.parametrize("method", METHODS)
def test_a_learner_reads_just_the_descriptors_that_it_asks_for(method):
    whole, read = grouped_library(30), set()
    context = replace(
        whole, clusters=None, descriptors=lambda name, ids: read.add(name) or whole.descriptors(name, ids)
    )
    for choices in ([], [Choice("tamura"), Choice("embedding")]):
        read.clear()
        evidence = Evidence(examples=np.array([0]), turns=(turn([1, 2], [YES, NO]),))
        make_learner(method, "category", choices).page(evidence, context, 4, np.random.default_rng(0))
        assert read == needed_descriptors(method, "category", choices)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: make_learner("magic", "category"), "no method 'magic'"),
        (lambda: Choice("smell"), "no descriptor 'smell'"),
        (lambda: Choice("gabor", 1, "far"), "no distance 'far'"),
        (lambda: Choice("gabor", 0), "above 0"),
        (lambda: Choice("gabor", float("nan")), "above 0"),
    ],
)
def test_bad_choices_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_the_registry_loads_no_heavy_library():
    code = "import sys, feedback.learners.registry; print({'scipy.stats', 'skimage', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
