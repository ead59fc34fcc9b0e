"""Everything that a person can do to a search. Pages and the API both call these."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from django.db import transaction

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library.scope import scope_for
from cbvir.text import one_line
from feedback import standing
from feedback.models import LONGEST_LABEL, Goal, Mark, Round, Session
from feedback.sessions import subject, turns, uploads
from feedback.sessions.paging import next_round
from feedback.sessions.past import Past
from feedback.sessions.query import Query, query_of, set_query
from feedback.shortlists import steering
from search import index, words
from search.asking import language


def start(actor: User, query: Query) -> Round:
    commit = _plan_start(actor, query)
    with transaction.atomic():
        return commit()


def answer(
    actor: User, session: Session, number: int, marks: Mapping[int, str], displayed: Collection[int] | None = None
) -> Round:
    """Images of the page with no mark are recorded as seen, unless they were shortlisted or not `displayed`."""
    turns.require_owner(actor, session)

    def plan(current: Round) -> turns.Commit:
        _require_on_page(current, [*marks, *(displayed or ())])
        picked, in_view = set(steering.picks(session)), current.image_ids if displayed is None else displayed
        seen = {image: Mark.Value.SEEN.value for image in in_view if image not in picked}
        given = seen | turns.drafted(current) | dict(marks)
        following = next_round(session, turns.past_with(session, current.image_ids, given), number + 1)

        def commit() -> Round:
            turns.record(actor, session, current, seen | turns.drafted(current) | dict(marks))
            return turns.store(session, following)

        return commit

    return turns.close(session, number, ["answer", sorted(marks.items())], Round.State.ANSWERED, plan)


@transaction.atomic
def draft(actor: User, session: Session, number: int, marks: Mapping[int, str | None]) -> Round:
    """Keeps marks as they are made, so that a reload loses none. None takes one back."""
    turns.require_owner(actor, session)
    current = session.rounds.select_for_update().filter(number=number, state=Round.State.OPEN).first()
    if not current:
        raise Conflict("Round {number} is not the open one: this search has moved on.", number=number)
    _require_on_page(current, marks)
    current.draft = {str(image): value for image, value in (turns.drafted(current) | dict(marks)).items() if value}
    current.save(update_fields=["draft"])
    _withdraw(actor, session, round=number, image__in=[image for image, value in marks.items() if not value])
    return current


@transaction.atomic
def leave(actor: User, session: Session, number: int) -> None:
    """Makes the draft count, since nobody sends their last page. The round stays open, unless it is closed already."""
    turns.require_owner(actor, session)
    if current := session.rounds.select_for_update().filter(number=number, state=Round.State.OPEN).first():
        counted = session.marks.filter(round=number).values_list("image", "value")
        turns.record(actor, session, current, dict(turns.drafted(current).items() - set(counted)))


def revise(actor: User, session: Session, number: int, query: Query, *, keep_marks: bool | None = None) -> Round:
    """Changes the query, and the marks stay. If the words turn to a new subject, the result is a new session's."""
    turns.require_owner(actor, session)

    def plan(current: Round) -> turns.Commit:
        marks = turns.drafted(current)
        past = turns.past_with(session, list(marks), marks)
        if not (_same_subject(session, past, query) if keep_marks is None else keep_marks):
            return _plan_departure(actor, session, current, query)
        set_query(session, query)
        following = next_round(session, past, number + 1)

        def commit() -> Round:
            session.save(update_fields=list(Query.__annotations__))
            uploads.keep(session.pictures)
            log.record(actor, "session.revised", session, **query)
            turns.record(actor, session, current, turns.drafted(current))
            if "private" in query or "goal" in query:
                standing.announce(session.pk)
            return turns.store(session, following)

        return commit

    return turns.close(session, number, ["revise", query, keep_marks], Round.State.LEFT, plan)


def undo(actor: User, session: Session, number: int, undone: int | None = None) -> Round:
    """Withdraws the marks of the round `undone`, by default the last, and shows its page again with them as a draft."""
    turns.require_owner(actor, session)

    def plan(current: Round) -> turns.Commit:
        candidates = session.rounds.filter(number__in=undoable(session)).order_by("number")
        earlier = (candidates if undone is None else candidates.filter(number=undone)).last()
        if not earlier and undone is None:
            raise Invalid("There is no round to undo.")
        if not earlier:
            raise Invalid("Round {undone} cannot be undone.", undone=undone)

        def commit() -> Round:
            turns.record(actor, session, current, turns.drafted(current))
            marks = _withdraw(actor, session, round=earlier.number)
            session.rounds.filter(pk=earlier.pk).update(state=Round.State.UNDONE)
            again = {str(image): value for image, value in marks.items() if value != Mark.Value.SEEN}
            return turns.store(session, _repeat(session, earlier, number + 1, again))

        return commit

    return turns.close(session, number, ["undo", undone], Round.State.LEFT, plan)


def undoable(session: Session) -> list[int]:
    answered = session.rounds.filter(state=Round.State.ANSWERED).values_list("number", flat=True)
    return sorted({*answered, *session.marks.filter(round__gt=0).values_list("round", flat=True).distinct()})


@transaction.atomic
def retract(actor: User, session: Session, image: int) -> None:
    turns.require_owner(actor, session)
    if not standing.retract(actor, session, image=image):
        raise NotFound("This search has no mark on image {image}.", image=image)


@transaction.atomic
def save_as(actor: User, session: Session, label: str) -> None:
    """Proposes what the search found as a category, which then needs no quorum. The open page stays as it is."""
    turns.require_owner(actor, session)
    actor.require(Role.MEMBER)
    if not session.teaches or session.goal != Goal.CATEGORY:
        raise Invalid("A private search, or one for a single picture, teaches nothing, so it cannot be a category.")
    current = turns.open_round(session)
    turns.record(actor, session, current, turns.drafted(current))
    if not session.marks.filter(value=Mark.Value.YES).exists():
        raise Invalid("Mark at least one picture with a yes first.")
    session.label, session.saved = one_line(label, "The name", LONGEST_LABEL), True
    session.save(update_fields=["label", "saved"])
    log.record(actor, "session.saved", session, label=session.label)
    standing.announce(session.pk)


def _withdraw(actor: User, session: Session, **which: Any) -> dict[int, str]:
    """The examples count as yeses only beside some other mark, so they go with the last one."""
    marks = standing.retract(actor, session, **which)
    if marks and not session.marks.filter(round__gt=0).exists():
        standing.retract(actor, session)
    return marks


def _plan_start(actor: User, query: Query, follows: Session | None = None) -> turns.Commit:
    session = Session(user=actor, follows=follows)
    set_query(session, query)
    first = next_round(session, Past(), 1)

    def commit() -> Round:
        session.save()
        uploads.keep(session.pictures)
        log.record(actor, "session.started", session, **query_of(session))
        return turns.store(session, first)

    return commit


def _plan_departure(actor: User, session: Session, current: Round, query: Query) -> turns.Commit:
    """The session is left as it stands, to be reopened, and a new one takes over its settings."""
    afresh = Query(examples=[], pictures=[], palette=[], layout=[], ignore=[])
    start_next = _plan_start(actor, query_of(session) | afresh | query, follows=session)

    def commit() -> Round:
        turns.record(actor, session, current, turns.drafted(current))
        turns.store(session, _repeat(session, current, current.number + 1, {}))
        return start_next()

    return commit


def _repeat(session: Session, earlier: Round, number: int, draft: dict[str, str]) -> Round:
    """The same page under a new number, without the images on which a mark stands."""
    marked = set(session.marks.filter(image__in=earlier.image_ids).values_list("image", flat=True))
    page = [hit for hit in earlier.page if hit["id"] not in marked]
    return Round(number=number, page=page, outlook=earlier.outlook | ({"likely": None} if marked else {}), draft=draft)


def _same_subject(session: Session, past: Past, query: Query) -> bool:
    scope, marks = scope_for(session.user), past.marks or {}
    if "text" not in query or not (marks or session.examples):
        return True
    text = language.subject_of(one_line(query["text"], "The query", words.LONGEST_QUERY, required=False))
    if subject.refines(language.subject_of(session.text), text):
        return True
    liked = np.array([*session.examples, *(image for image in marks if marks[image] == Mark.Value.YES)], np.int64)
    return bool(len(liked)) and subject.still_fit(liked, words.meaning(text), index.embeddings(scope))


def _require_on_page(shown: Round, images: Collection[int]) -> None:
    if strangers := set(images) - set(shown.image_ids):
        raise Invalid(
            "Image {strangers} is not on the page of round {number}.", strangers=min(strangers), number=shown.number
        )
