"""How a session moves from one round to the next, exactly once however often it is asked to."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, NotFound
from feedback import standing
from feedback.models import Mark, Round, Session
from feedback.sessions.past import Past

# Stores what the request changes, inside the transaction, and returns the round that follows.
Commit = Callable[[], Round]


def own_session(actor: User, session_id: int) -> Session:
    """Somebody else's is not found, whatever the actor's role."""
    if session := Session.objects.searches_of(actor).filter(pk=session_id).select_related("user").first():
        return session
    raise NotFound("There is no such search of yours.")


def open_round(session: Session) -> Round:
    """An imported session has no pages, and shows as an empty round 0."""
    return session.rounds.filter(state=Round.State.OPEN).first() or Round(session=session, number=0, page=[])


def require_owner(actor: User, session: Session) -> None:
    if actor.pk != session.user_id:
        raise NotFound("There is no such search of yours.")
    actor.require(Role.MEMBER if session.teaches else Role.VIEWER)


def close(session: Session, number: int, request: Any, state: Round.State, plan: Callable[[Round], Commit]) -> Round:
    """Closes the round `number` and returns the next. `plan` does the slow part, before the transaction opens."""
    digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    rounds = session.rounds.filter(number=number)
    if (current := rounds.first()) and current.state == Round.State.OPEN:
        commit = plan(current)
        with transaction.atomic():
            if rounds.filter(state=Round.State.OPEN).update(state=state, closed_by=digest):
                current.refresh_from_db(fields=["draft"])
                following = commit()
                rounds.update(led_to=following, draft={})
                return following
        current = rounds.first()
    if current and current.closed_by == digest and current.led_to:
        return current.led_to
    raise Conflict(
        "Round {number} is not the open one: this search is at round {present}.",
        number=number,
        present=open_round(session).number,
    )


def record(actor: User, session: Session, shown: Round, marks: Mapping[int, str]) -> None:
    """The examples count as yeses once the person has shown, by marking, that they mean this search."""
    now, prompted = timezone.now(), {hit["id"] for hit in shown.page if hit["why"]["category"]}
    rows = [
        Mark(session=session, image_id=image, value=value, prompted=image in prompted, round=shown.number, time=now)
        for image, value in marks.items()
    ]
    if session.examples and any(value != Mark.Value.SEEN for value in marks.values()):
        counted = {*session.marks.filter(image__in=session.examples).values_list("image", flat=True), *marks}
        uncounted = [image for image in session.examples if image not in counted]
        rows += [Mark(session=session, image_id=image, value=Mark.Value.YES, time=now) for image in uncounted]
    standing.give(actor, session, rows)


def drafted(shown: Round) -> dict[int, str]:
    return {int(image): value for image, value in shown.draft.items()}


def past_with(session: Session, shown: list[int], marks: Mapping[int, str]) -> Past:
    """The session so far, as if the open round had just shown `shown` and got `marks`."""
    stored = dict(session.marks.values_list("image", "value"))
    closed = session.rounds.filter(state__in=[Round.State.ANSWERED, Round.State.LEFT]).order_by("number")
    pages = [
        [image for image in earlier.image_ids if earlier.state == Round.State.ANSWERED or image in stored]
        for earlier in closed.only("session", "state", "page")
    ]
    return Past([page for page in (*pages, shown) if page], stored | dict(marks))


def store(session: Session, following: Round) -> Round:
    following.session = session
    following.save()
    return following
