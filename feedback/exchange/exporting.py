"""Every standing mark of a person, in the format that `importing` reads."""

from collections.abc import Iterator
from typing import Any

from cbvir.accounts import people
from cbvir.accounts.models import Role, User
from cbvir.library.models import Image, Location
from cbvir.tables import write_table
from feedback.exchange.reading import COLUMNS, PRIVATE
from feedback.models import Goal, Mark, Session


def export(actor: User, stream: Any) -> None:
    """It holds private searches too, so no page or API call offers it."""
    actor.require(Role.ADMIN)
    write_table(stream, COLUMNS, _rows())


def _rows() -> Iterator[dict[str, object]]:
    # Another library would take a model's predictions for somebody's word, and count them as confirmed.
    by_people = Session.objects.published().exclude(user__in=people.not_people())
    sessions = {session.pk: _about(session) for session in by_people.select_related("user")}
    marks = Mark.objects.exclude(image__state=Image.State.PURGED).exclude(image__among=_replaced())
    marks = marks.order_by("session", "image")
    fields = ("session", "image__location__path", "image__location__source__name", "value", "time", "prompted")
    for session, path, source, value, time, prompted in marks.values_list(*fields).iterator():
        if session in sessions:
            mark = {"image": path, "source": source, "mark": value, "time": time, "prompted": "yes" * prompted}
            yield sessions[session] | mark


def _replaced() -> set[int]:
    """Missing images whose path now names another picture, to which an import would give their marks."""
    missing = Location.objects.filter(image__state=Image.State.MISSING)
    present = Location.objects.filter(image__state=Image.State.PRESENT, path__in=missing.values("path"))
    taken = set(present.values_list("source", "path"))
    return {image for image, source, path in missing.values_list("image", "source", "path") if (source, path) in taken}


def _about(session: Session) -> dict[str, object]:
    return {
        "user": session.user.name,
        "session": session.key,
        "label": session.label,
        "kind": PRIVATE if session.private and session.goal != Goal.TARGET else session.goal,
        "text": session.text,
        "saved": "yes" * session.saved,
        "question": session.question,
    }
