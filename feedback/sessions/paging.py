"""Chooses a session's next page. It only reads, so no lock is held while a learner works."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from cbvir.errors import Unavailable
from cbvir.library.models import Image
from cbvir.library.scope import Scope, scope_for
from cbvir.text import fold
from feedback import crowd
from feedback.learners.base import Context, Evidence, Learner, Page, Turn
from feedback.learners.registry import make_learner, needed_descriptors
from feedback.models import Goal, Round, Session
from feedback.sessions.query import choices_of
from feedback.votes import OF_MARK, YES
from search import filters, index, stored_descriptors, words
from search.space import NO_IDS, ExactSpace, Ids, Vectors, best

CLOSEST_EXAMPLES = 3


@dataclass(frozen=True)
class Past:
    """What a session has shown and been told."""

    pages: Sequence[Sequence[int]] = ()
    marks: Mapping[int, str] | None = None


def next_round(session: Session, past: Past, number: int) -> Round:
    """Unsaved. The same session, past and number give the same page."""
    everything = scope_for(session.user)
    scope = filters.apply(everything, session.filters)
    space = index.embeddings(everything)
    spent = np.array([*session.examples, *(image for page in past.pages for image in page)], np.int64)
    if scope != everything:
        # Marks outside the filters still say what is wanted. They are spent, so they are never shown.
        space = space.within(np.union1d(index.embeddings(scope).ids, spent))

    named = np.setdiff1d(words.matches(scope, session.text), spent)
    evidence = _evidence(session, past, space, _meaning(session.text, space, named))
    if session.examples and not len(evidence.examples) and not session.text and not past.pages:
        raise Unavailable("That picture is not indexed yet. Try again in a moment.")

    goal: Any = Goal(session.goal).value
    choices = choices_of(session)
    stored = stored_descriptors.ready(needed_descriptors(session.method, goal, choices), space)
    clusters = partial(stored_descriptors.clusters, space=space, stored=stored)
    context = Context(space, crowd.current(), stored, clusters, _keywords)
    learner, rng = make_learner(session.method, goal, choices), np.random.default_rng([session.key.int, number])

    page = _page(learner, evidence, context, session.page_size, rng)
    if len(named):
        page = _led_by(_ranked(named, learner, evidence, context, session.page_size, rng), page, session.page_size)
    indexed, images = index.coverage()
    outlook = {"likely": page.likely, "matches_left": page.matches_left, "indexed": indexed, "images": images}
    return Round(number=number, page=_hits(page, evidence, space, set(named.tolist())), outlook=outlook)


def _meaning(text: str, space: ExactSpace, named: Ids) -> Vectors | None:
    """Until something is indexed, names and captions are all there is to search."""
    if not text or (not len(space.ids) and (len(named) or not Scope().images().exists())):
        return None
    return words.meaning(text)


def _evidence(session: Session, past: Past, space: ExactSpace, text: Vectors | None) -> Evidence:
    marks, turns, withheld = dict(past.marks or {}), [], [NO_IDS]
    examples = np.array(session.examples, np.int64)
    for shown in (np.array(page, np.int64) for page in past.pages):
        shown = shown[space.holds(shown) & ~np.isin(shown, examples)]
        marked = np.isin(shown, list(marks))
        withheld.append(shown[~marked])
        if marked.any():
            turns.append(Turn(shown[marked], np.array([OF_MARK[marks.pop(i)] for i in shown[marked]], np.int8)))
    return Evidence(text, examples[space.holds(examples)], tuple(turns), np.concatenate(withheld))


def _page(learner: Learner, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
    return learner.page(evidence, context, size, rng) if len(context.space.ids) else Page(NO_IDS, np.empty(0, "f4"))


def _ranked(named: Ids, learner: Learner, evidence: Evidence, context: Context, size: int, rng: Any) -> Page:
    """The images that hold the typed words, in the learner's order. Those without a vector yet come last."""
    assert isinstance(context.space, ExactSpace)
    narrow = replace(context, space=context.space.within(np.union1d(named, evidence.spent)), clusters=None)
    page, waiting = _page(learner, evidence, narrow, size, rng), named[~context.space.holds(named)][:size]
    return Page(np.concatenate([page.ids, waiting]), np.pad(page.scores, (0, len(waiting))), prompted=page.prompted)


def _led_by(named: Page, looks: Page, size: int) -> Page:
    """Takes turns between what holds the words and what looks like them, since either may be what was meant."""
    scores: dict[int, float] = {}
    for pair in zip_longest(*(zip(page.ids.tolist(), page.scores.tolist(), strict=True) for page in (named, looks))):
        scores |= {image: score for image, score in filter(None, pair) if image not in scores}
    ids = np.array(list(scores)[:size], np.int64)
    doubtful = looks.ids[looks.likely :] if looks.likely is not None else NO_IDS
    is_doubtful = np.isin(ids, doubtful) & ~np.isin(ids, named.ids)
    ids = ids[np.argsort(is_doubtful, kind="stable")]
    return Page(
        ids,
        np.array([scores[image] for image in ids.tolist()], np.float32),
        None if looks.likely is None else int((~is_doubtful).sum()),
        looks.matches_left,
        {**looks.prompted, **named.prompted},
    )


def _hits(page: Page, evidence: Evidence, space: ExactSpace, named: set[int]) -> list[dict[str, Any]]:
    liked = np.concatenate([evidence.examples, *(turn.shown[turn.votes == YES] for turn in evidence.turns)])
    indexed = page.ids[space.holds(page.ids)]
    closest = liked[best(space.centred(indexed) @ space.centred(liked).T, CLOSEST_EXAMPLES)]
    like = dict(zip(indexed.tolist(), closest.tolist(), strict=True))
    return [
        {
            "id": image,
            "score": round(float(score), 4),
            "why": {"like": like.get(image, []), "category": page.prompted.get(image), "named": image in named},
        }
        for image, score in zip(page.ids.tolist(), np.nan_to_num(page.scores), strict=True)
    ]


def _keywords(ids: Ids) -> Sequence[frozenset[str]]:
    tagged = Image.objects.exclude(keywords=[]).only("keywords").in_bulk(ids.tolist())
    return [
        frozenset(fold(term) for keyword in tagged[image].keywords for term in keyword.split("|"))
        if image in tagged
        else frozenset()
        for image in ids.tolist()
    ]
