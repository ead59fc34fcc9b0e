"""Checks what a search asks for, and sets it on its session."""

from typing import Any, TypedDict

from cbvir.accounts.models import Role
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.text import one_line
from feedback.learners.registry import METHODS
from feedback.models import Session
from search import filters
from search.descriptors.features import Choice
from search.words import LONGEST_QUERY

LARGEST_PAGE = 200
MOST_EXAMPLES = 200


class Query(TypedDict, total=False):
    """A key that is left out keeps its value."""

    goal: str
    private: bool
    text: str
    examples: list[int]
    filters: dict[str, str]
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

    scope = scope_for(session.user)
    filters.apply(scope, session.filters)
    known = set(scope.images().filter(pk__in=query.get("examples", [])).values_list("pk", flat=True))
    if unknown := [image for image in query.get("examples", []) if image not in known]:
        raise Invalid(f"There is no image {unknown[0]} to use as an example.")
    if session.method and session.method not in METHODS:
        raise Invalid(f"There is no method {session.method!r}. There are: {', '.join(METHODS)}.")
    if choices_of(session) and not (session.method and METHODS[session.method].descriptors):
        taking = ", ".join(name for name, method in METHODS.items() if method.descriptors)
        raise Invalid(f"Descriptors can be chosen only for these methods: {taking}.")


def choices_of(session: Session) -> list[Choice]:
    try:
        return [Choice(**choice) for choice in session.descriptors]
    except ValueError as error:
        raise Invalid(str(error)) from error
