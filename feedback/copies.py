"""What copies mean for marks: they count once, and go to the image that a curator keeps."""

from itertools import groupby
from operator import attrgetter

import numpy as np

from cbvir import log
from cbvir.accounts.models import User
from cbvir.library.scope import scope_for
from feedback import standing
from feedback.models import Mark, Session
from feedback.votes import NO, YES, Votes
from search.copies import stacks
from search.models import Ruling
from search.space import Ids, Mask

CARRIED = "marks.carried"
# A carried mark replaces only one that says less.
WEIGHT: dict[str, int] = {Mark.Value.SEEN: 0, Mark.Value.UNSURE: 1, Mark.Value.NO: 2, Mark.Value.YES: 2}


def counted_once(images: Ids, votes: Votes, known: stacks.Stacks | None = None) -> Mask:
    """Of one session's marks, one for each stack: a yes or no before any other, and then that on the best copy."""
    known, counted = known or stacks.current(), np.zeros(len(images), bool)
    order = np.lexsort((known.places(images), ~np.isin(votes, (YES, NO))))
    counted[order] = known.firsts(images[order])
    return counted


def carry_marks(actor: User, ruling: Ruling, kept: int, hidden: list[int]) -> None:
    """The marks on the hidden images stay too. Nobody gets a mark on an image that they may not see."""
    marks = Mark.objects.filter(image__in=hidden, session__staged=False).exclude(value=Mark.Value.SEEN)
    before = {mark.session_id: mark for mark in Mark.objects.filter(image=kept, session__in=marks.values("session"))}
    carried = []
    for session, own in groupby(marks.select_related("session__user").order_by("session"), attrgetter("session")):
        mark, earlier = max(own, key=lambda mark: (WEIGHT[mark.value], mark.time)), before.get(session.pk)
        if (not earlier or WEIGHT[earlier.value] < WEIGHT[mark.value]) and _may_see(session.user, kept):
            _put(actor, session, mark, kept, mark.value)
            carried.append([session.pk, mark.time.isoformat(), earlier and earlier.value])
    log.record(actor, CARRIED, ruling, marks=carried)


def take_marks_back(actor: User, ruling: Ruling) -> None:
    """Leaves those that their owners have changed since."""
    for session, time, earlier in log.history(ruling).filter(action=CARRIED).latest("pk").data["marks"]:
        for mark in Mark.objects.filter(session=session, image=ruling.kept_id, time=time).select_related("session"):
            if earlier:
                _put(actor, mark.session, mark, mark.image_id, earlier)
            else:
                standing.retract(actor, mark.session, image=mark.image_id)


def _may_see(user: User, image: int) -> bool:
    return not user.is_active or scope_for(user).images().filter(pk=image).exists()


def _put(actor: User, session: Session, like: Mark, image: int, value: str) -> None:
    """It keeps its round, so that undoing the round takes it too, and the search does not look any more recent."""
    mark = Mark(session=session, image_id=image, value=value, prompted=like.prompted, round=like.round, time=like.time)
    standing.give(actor, session, [mark])
    Session.objects.filter(pk=session.pk).update(last_marked=session.last_marked)
