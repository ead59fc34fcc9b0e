"""Checks on the words that a curator gives a category."""

from collections.abc import Iterable

from cbvir.accounts.models import User
from cbvir.errors import Conflict, Invalid
from cbvir.text import fold_name, one_line
from feedback.models import LONGEST_LABEL
from taxonomy import queries

LONGEST_DESCRIPTION = 10_000
MOST_SYNONYMS = 500


def name(text: str) -> str:
    return one_line(text, "The name", LONGEST_LABEL)


def free_name(actor: User, text: str, but: int | None = None) -> str:
    if other := queries.called(queries.visible(actor).named().exclude(pk=but or 0), wanted := name(text)):
        raise Conflict(
            "Category {other} is already called “{name}”. Choose another name, or merge the two.",
            other=other.pk,
            name=other.name,
        )
    return wanted


def description(text: str) -> str:
    if len(text) > LONGEST_DESCRIPTION:
        raise Invalid(
            "The description has {count:,} characters, and the limit is {longest_description:,}.",
            count=len(text),
            longest_description=LONGEST_DESCRIPTION,
        )
    lines = (one_line(line, "The description", LONGEST_DESCRIPTION, required=False) for line in text.splitlines())
    return "\n".join(lines).strip()


def synonyms(texts: Iterable[str], of: str) -> list[str]:
    """In order, without blanks, repeats or the name itself."""
    distinct = {"": "", fold_name(of): ""}
    for text in texts:
        distinct.setdefault(fold_name(text), one_line(text, "A synonym", LONGEST_LABEL, required=False))
    if len(kept := [text for text in distinct.values() if text]) > MOST_SYNONYMS:
        raise Invalid(
            "“{of}” would have {count:,} synonyms, and the limit is {most_synonyms}.",
            of=of,
            count=len(kept),
            most_synonyms=MOST_SYNONYMS,
        )
    return kept
