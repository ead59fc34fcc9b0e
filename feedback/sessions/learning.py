"""A session's learner, with the library and the marks as it is to see them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from feedback import copies, crowd
from feedback.learners.base import Context, Evidence, Page, Turn
from feedback.learners.registry import make_learner, needed_descriptors
from feedback.models import Goal, Session
from feedback.sessions.past import Past
from feedback.sessions.query import choices_of
from feedback.votes import OF_MARK
from search import stored_descriptors
from search.asking.inquiry import Inquiry
from search.space import NO_IDS, ExactSpace, Ids


class Learning:
    def __init__(self, session: Session, past: Past, inquiry: Inquiry, number: int) -> None:
        spent = np.array([*inquiry.question.own_images, *(image for page in past.pages for image in page)], np.int64)
        self.spent = inquiry.stacks.families(spent)
        self.space = _one_of_each(inquiry, spent, self.spent)
        self.evidence = _evidence(past, inquiry, self.space, spent)

        goal: Any = Goal(session.goal).value
        choices = choices_of(session)
        stored = stored_descriptors.ready(needed_descriptors(session.method, goal, choices), self.space)
        clusters = partial(stored_descriptors.clusters, space=self.space, stored=stored)
        self._context = Context(self.space, crowd.current(), stored, clusters, stored_descriptors.keywords)
        self._learner = make_learner(session.method, goal, choices)
        self._rng = np.random.default_rng([session.key.int, number])

    def page(self, size: int, among: Ids | None = None) -> Page:
        context = self._context
        if among is not None:
            context = replace(context, space=self.space.within(np.union1d(among, self.evidence.spent)), clusters=None)
        if not len(context.space.ids):
            return Page(NO_IDS, np.empty(0, np.float32))
        return self._learner.page(self.evidence, context, size, self._rng)


def _one_of_each(inquiry: Inquiry, spent: Ids, with_copies: Ids) -> ExactSpace:
    """Spent images stay in it, even outside the filters: their marks still say what is wanted."""
    space, library, stacks = inquiry.space, inquiry.library, inquiry.stacks
    if space is library and not len(stacks.images):
        return library
    left_out = np.concatenate([stacks.followers(space.holds), stacks.hidden(library.holds), with_copies])
    return space.amended(less=left_out, more=spent[library.holds(spent)])


def _evidence(past: Past, inquiry: Inquiry, space: ExactSpace, spent: Ids) -> Evidence:
    examples = np.array(inquiry.question.examples, np.int64)
    examples = examples[space.holds(examples)]
    examples = examples[inquiry.stacks.firsts(examples)]
    marks = past.marks or {}
    marked = np.array(list(marks), np.int64)
    marked = marked[space.holds(marked) & np.isin(marked, spent) & ~np.isin(marked, inquiry.stacks.families(examples))]
    votes = np.array([OF_MARK[marks[image]] for image in marked.tolist()], np.int8)
    counted = copies.counted_once(marked, votes)
    vote_of, turns = dict(zip(marked[counted].tolist(), votes[counted], strict=True)), []
    for page in past.pages:
        if shown := [image for image in page if image in vote_of]:
            turns.append(Turn(np.array(shown, np.int64), np.array([vote_of.pop(image) for image in shown], np.int8)))
    withheld = np.setdiff1d(spent[space.holds(spent)], np.concatenate([examples, *(turn.shown for turn in turns)]))
    return Evidence(inquiry.meaning, examples, tuple(turns), withheld)
