"""The only writer of marks. Each change is an event, and the standing marks are what the events add up to."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from cbvir import log, revisions
from cbvir.accounts.models import User
from cbvir.models import Event
from feedback.models import FEEDBACK_REVISION, Mark, Session
from feedback.signals import teaching_changed

GIVEN, RETRACTED = "marks.given", "marks.retracted"


def given_event(actor: User, session: Session, marks: Iterable[Mark]) -> Event:
    rows = [[mark.image_id, mark.value, mark.prompted, mark.round, mark.time.isoformat()] for mark in marks]
    return log.event(actor, GIVEN, session, marks=rows)


def give(actor: User, session: Session, marks: Sequence[Mark]) -> None:
    """A later mark on an image replaces the earlier one."""
    if not marks:
        return
    given_event(actor, session, marks).save()
    Mark.objects.bulk_create(
        marks,
        update_conflicts=True,
        unique_fields=["session", "image"],
        update_fields=["value", "prompted", "round", "time"],
    )
    Session.objects.filter(pk=session.pk).update(last_marked=marks[0].time)
    if session.teaches:
        announce(session.pk)


def retract(actor: User, session: Session, **which: Any) -> dict[int, str]:
    """Returns the marks that no longer stand, by image."""
    marks = session.marks.filter(**which)
    if retracted := dict(marks.values_list("image", "value")):
        log.record(actor, RETRACTED, session, images=list(retracted))
        marks.delete()
        if session.teaches:
            announce(session.pk)
    return retracted


def announce(*sessions: int) -> None:
    Session.objects.filter(pk__among=set(sessions)).update(revision=revisions.advance(FEEDBACK_REVISION))
    teaching_changed.send(Session)


def replay(session: Session) -> list[Mark]:
    """The session's standing marks, from the log alone."""
    marks: dict[int, Mark] = {}
    for event in log.history(session):
        if event.action == GIVEN:
            for image, value, prompted, number, time in event.data["marks"]:
                marks[image] = Mark(
                    session=session,
                    image_id=image,
                    value=value,
                    prompted=prompted,
                    round=number,
                    time=datetime.fromisoformat(time),
                )
        elif event.action == RETRACTED:
            for image in event.data["images"]:
                del marks[image]
    return list(marks.values())
