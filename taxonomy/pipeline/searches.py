"""The sessions that teach, as the pipeline holds them in memory."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models import Exists, OuterRef

from feedback import copies
from feedback.models import Goal, Mark, Session, Sessions
from feedback.votes import NO, OF_MARK, YES
from search.copies import stacks
from search.space import Space
from taxonomy import anchors
from taxonomy.campaigns.models import ModelVoter
from taxonomy.consensus.base import Ballot
from taxonomy.models import Category, Pin, Poll, Ruling


@dataclass(frozen=True, eq=False)
class Search:
    ballot: Ballot  # with every standing mark, those on missing and unindexed images too
    text: str
    label: str
    question: str  # empty unless its label is one of several alternatives
    time: datetime

    def within(self, space: Space) -> Ballot:
        held, ballot = space.holds(self.ballot.images), self.ballot
        if held.all():
            return ballot
        return replace(ballot, images=ballot.images[held], votes=ballot.votes[held], prompted=ballot.prompted[held])


def counted() -> Sessions:
    """The sessions that teach, but for those of people whose marks a curator has set aside."""
    return Session.objects.teaching().filter(user__set_aside=None)


def by_people() -> Sessions:
    """Without the predictions that were imported as a voter's marks, which confirm nothing."""
    return counted().exclude(user__in=ModelVoter.objects.values("user"))


def _overruled(sessions: Sessions) -> dict[int, list[int]]:
    """By session, its yeses to images that a curator took out of its category, which must stop teaching that look."""
    removed = Ruling.objects.filter(category=OuterRef("session__pin__category"), image=OuterRef("image"), belongs=False)
    pinned = sessions.filter(pin__category__in=Ruling.objects.filter(belongs=False).values("category"))
    images = defaultdict(list)
    for session, image in Mark.objects.filter(Exists(removed), session__in=pinned, value=Mark.Value.YES).values_list(
        "session", "image"
    ):
        images[session].append(image)
    return images


def changed_since(revision: int) -> dict[int, Search | None]:
    """By session id. None for one that no longer teaches anything."""
    changed = Session.objects.filter(revision__gt=revision)
    searches: dict[int, Search | None] = dict.fromkeys(changed.values_list("pk", flat=True))
    teaching = counted().filter(revision__gt=revision)
    sessions = teaching.in_bulk()
    pins = dict(Pin.objects.filter(session__in=teaching).values_list("session", "category__anchor"))
    polls = {poll.pk: poll.category for poll in Poll.objects.filter(session__in=teaching).select_related("category")}
    anchor_of, overruled, stacked = anchors.Names(), _overruled(teaching), stacks.current()
    approved = set(Category.objects.filter(verdict=Category.Verdict.APPROVED).values_list("anchor", flat=True))

    marks = Mark.objects.filter(session__in=teaching).order_by("session", "image")
    for pk, rows in groupby(marks.values_list("session", "image", "value", "prompted").iterator(20_000), itemgetter(0)):
        _, images, values, prompted = zip(*rows, strict=True)
        votes = np.array([OF_MARK[value] for value in values], np.int8)
        if pk in overruled:
            votes[np.isin(images, overruled[pk])] = NO
        if not (session := sessions.get(pk)) or not np.isin(votes, (YES, NO)).any():
            continue
        if pk not in polls:
            anchor = pins.get(pk) or (anchor_of(session.label) if session.label else None)
        elif polls[pk].is_kept or polls[pk].anchor.startswith("label:"):
            anchor = polls[pk].anchor
        else:
            continue  # with no anchor to hold the category together, these votes would be taken for another
        is_vouched = session.saved or pk in pins or (pk not in polls and anchor in approved)
        query = (session.text, tuple(session.examples))
        once = copies.counted_once(ids := np.array(images), votes, stacked)
        counting = ids[once], votes[once], np.array(prompted)[once]
        ballot = Ballot(pk, session.user_id, *counting, anchor, is_vouched, query, session.saved)
        question = session.question if session.goal == Goal.ONE_OF else ""
        searches[pk] = Search(ballot, session.text, session.label, question, session.last_marked or session.started)
    return searches
