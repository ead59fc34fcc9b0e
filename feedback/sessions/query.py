"""Checks what a search asks for, and sets it on its session."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypedDict

import numpy as np

from cbvir.accounts.models import Role
from cbvir.errors import Invalid, Unavailable
from cbvir.library.scope import scope_for
from cbvir.text import one_line
from feedback.learners.registry import METHODS
from feedback.models import Session
from feedback.sessions import uploads
from search.asking.body import question_from
from search.asking.inquiry import Inquiry
from search.asking.matches import Matches
from search.descriptors.features import Choice
from search.words import LONGEST_QUERY

LARGEST_PAGE = 200


class Query(TypedDict, total=False):
    """A key that is left out keeps its value."""

    goal: str
    private: bool
    text: str
    examples: list[int]
    filters: dict[str, str]
    pictures: list[dict[str, Any]]
    palette: list[dict[str, Any]]
    layout: list[list[str | None]]
    ignore: list[str]
    order: str
    method: str
    descriptors: list[dict[str, Any]]
    page_size: int


def query_of(session: Session) -> Query:
    return Query(**{name: getattr(session, name) for name in Query.__annotations__})  # type: ignore[typeddict-item]


def set_query(session: Session, query: Query) -> None:
    """Changes the object only. Raises `Invalid`."""
    for name, value in query.items():
        setattr(session, name, value)
    session.private = session.private or not session.user.has(Role.MEMBER)
    session.text = one_line(session.text, "The query", LONGEST_QUERY, required=False)
    session.examples = list(dict.fromkeys(session.examples))
    session.filters = {name: value for name, value in session.filters.items() if value}

    visible = scope_for(session.user).images()
    sources = [spec["image"] for spec in query.get("pictures", []) if "image" in spec]
    known = dict(visible.filter(pk__in=[*query.get("examples", []), *sources]).values_list("pk", "picture"))
    if unknown := [image for image in (*query.get("examples", []), *sources) if image not in known]:
        raise Invalid("There is no image {unknown} to use as an example.", unknown=unknown[0])
    if not all(known[image] for image in sources):
        raise Unavailable("That picture has no thumbnail yet. Try again in a moment.")
    if session.method and session.method not in METHODS:
        raise Invalid(
            "There is no method {method!r}. There are: {names}.", method=session.method, names=", ".join(METHODS)
        )
    if choices_of(session) and not (session.method and METHODS[session.method].descriptors):
        taking = ", ".join(name for name, method in METHODS.items() if method.descriptors)
        raise Invalid("Descriptors can be chosen only for these methods: {taking}.", taking=taking)


def inquiry_of(session: Session, marks: Mapping[int, str]) -> Inquiry:
    """Raises `Invalid`."""
    scope = scope_for(session.user)
    question = question_from(query_of(session), scope, partial(uploads.read, session.user))
    liked, disliked = (np.array([i for i in marks if marks[i] == value], np.int64) for value in ("yes", "no"))
    return Inquiry(question, scope, liked, disliked)


def matches_of(session: Session) -> Matches:
    return Matches(inquiry_of(session, dict(session.marks.values_list("image", "value"))))


def choices_of(session: Session) -> list[Choice]:
    try:
        return [Choice(**choice) for choice in session.descriptors]
    except ValueError as error:
        raise Invalid(str(error)) from error
