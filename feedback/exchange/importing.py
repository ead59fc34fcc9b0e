"""Records a feedback file, all or nothing."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from django.db import transaction
from django.utils import timezone
from more_itertools import chunked

from cbvir import leases, revisions
from cbvir.accounts import people
from cbvir.accounts.models import Role, User, name_key
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.models import Event
from feedback import standing
from feedback.exchange.reading import PRIVATE, FileSession, read_sessions
from feedback.models import FEEDBACK_REVISION, Goal, Mark, Session
from feedback.signals import teaching_changed

BATCH = 5000


@dataclass(frozen=True)
class Outcome:
    sessions: int
    marks: int
    users: int  # new ones
    already_there: int  # sessions


def import_file(
    actor: User, file: Path | IO[bytes], *, create_users: bool = False, one_of: bool = False, dry_run: bool = False
) -> Outcome:
    actor.require(Role.ADMIN if create_users else Role.CURATOR)
    in_file = read_sessions(file, scope_for(actor), one_of=one_of)
    with leases.exclusive("feedback import", wait=True):
        fresh, users = _not_yet_recorded(in_file), User.objects.in_bulk(field_name="key")
        strangers = {name_key(s.user): s for s in reversed(fresh) if name_key(s.user) not in users}
        if strangers and not create_users:
            first = min(strangers.values(), key=lambda session: session.row)
            raise Invalid(
                'Row {row}: Nobody is called "{user}". An admin can have the import add unknown people '
                "(--create-users).",
                row=first.row,
                user=first.user,
            )
        if not dry_run and fresh:
            with transaction.atomic():
                users |= {key: people.add(actor, session.user, Role.MEMBER) for key, session in strangers.items()}
            _record(actor, fresh, users)
    return Outcome(len(fresh), sum(len(s.marks) for s in fresh), len(strangers), len(in_file) - len(fresh))


def _not_yet_recorded(sessions: list[FileSession]) -> list[FileSession]:
    """Leaves out what an earlier import brought, and what this library exported itself."""
    known = Session.objects.published()
    digests = set(known.exclude(import_digest="").values_list("import_digest", flat=True))
    exported = {(user, str(key)) for user, key in known.values_list("user__key", "key")}
    return [s for s in sessions if s.digest not in digests and (name_key(s.user), s.name) not in exported]


def _record(actor: User, fresh: list[FileSession], users: dict[str, User]) -> None:
    """Staged in short transactions, so that other writers get their turn, and published in one."""
    now, staged = timezone.now(), Session.objects.filter(staged=True)
    staged.delete()  # what an interrupted import left
    taken = {str(key) for key in Session.objects.values_list("key", flat=True)}
    rows = [_session(session, users[name_key(session.user)], now, taken) for session in fresh]
    Session.objects.bulk_create(rows, BATCH)
    events: list[Event] = []

    def marks() -> Iterator[Mark]:
        for row, session in zip(rows, fresh, strict=True):
            own = [
                Mark(session_id=row.pk, image_id=image, value=g.value, prompted=g.prompted, time=g.time or now)
                for image, g in session.marks.items()
            ]
            events.append(standing.given_event(actor, row, own))
            yield from own

    for batch in chunked(marks(), BATCH):
        Mark.objects.bulk_create(batch)
    with transaction.atomic():
        Event.objects.bulk_create(events)
        staged.update(staged=False, revision=revisions.advance(FEEDBACK_REVISION))
        teaching_changed.send(Session)


def _session(session: FileSession, user: User, now: datetime, taken: set[str]) -> Session:
    times = [given.time or now for given in session.marks.values()]
    return Session(
        user=user,
        key=_key(session.name, taken),
        goal=Goal.CATEGORY if session.kind == PRIVATE else session.kind,
        private=session.kind == PRIVATE or not user.has(Role.MEMBER),
        text=session.text,
        label=session.label,
        saved=session.saved,
        question=session.question,
        import_digest=session.digest,
        staged=True,
        started=min(times),
        last_marked=max(times),
    )


def _key(name: str, taken: set[str]) -> uuid.UUID:
    """A session from another library's export keeps its key, so that it is known if it comes round again."""
    try:
        key = uuid.UUID(name)
    except ValueError:
        return uuid.uuid4()
    if str(key) in taken:
        return uuid.uuid4()
    taken.add(str(key))
    return key
