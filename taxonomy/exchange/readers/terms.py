"""A vocabulary as it arrives, before it is matched with the library's categories."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from cbvir.errors import Invalid
from cbvir.text import fold_name, one_line, tidy

MOST_TERMS = 20_000
MOST_LEVELS = 32
LONGEST_NAME = 200

_URI = re.compile(r'[a-zA-Z][\w+.-]*:[^\s<>"{}|\\^`]{1,1000}')


@dataclass
class Term:
    name: str
    uri: str = ""
    description: str = ""
    synonyms: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)  # keys of `Vocabulary.terms`
    images: list[int] = field(default_factory=list)


@dataclass
class Vocabulary:
    terms: dict[str, Term] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what a curator should know before importing it

    def add(self, key: str, name: str) -> Term:
        if key not in self.terms:
            if len(self.terms) == MOST_TERMS:
                raise Invalid(
                    "One import may bring {most_terms:,} categories. Take the part that the pictures need.",
                    most_terms=MOST_TERMS,
                )
            self.terms[key] = Term(one_line(name, "The name", LONGEST_NAME))
        return self.terms[key]

    def add_path(self, levels: Sequence[str]) -> str:
        """Adds each level under the one before, and returns the key of the last."""
        if len(levels) > MOST_LEVELS:
            raise _too_deep(levels[-1])
        for depth, name in enumerate(levels, 1):
            if (key := key_of(levels[:depth])) not in self.terms:
                self.add(key, name).parents = [key_of(levels[: depth - 1])] if depth > 1 else []
        return key_of(levels)

    def check_hierarchy(self) -> None:
        """Refuses a cycle, and a depth at which inheriting members would take unreasonably long."""
        try:
            order = list(TopologicalSorter({key: term.parents for key, term in self.terms.items()}).static_order())
        except CycleError as error:
            path = " > ".join(self.terms[key].name for key in error.args[1][: MOST_LEVELS + 1])
            raise Invalid("A category would lie under itself: {path}.", path=path) from error
        depths: dict[str, int] = {}
        for key in order:
            depths[key] = 1 + max((depths[parent] for parent in self.terms[key].parents), default=0)
            if depths[key] > MOST_LEVELS:
                raise _too_deep(self.terms[key].name)


def key_of(levels: Iterable[str]) -> str:
    return "\n".join(map(fold_name, levels))


def levels_of(keyword: str) -> list[str]:
    return [tidy(level) for level in keyword.split("|") if level.strip()]


def is_uri(text: str) -> bool:
    return bool(_URI.fullmatch(text)) and text.isprintable()


def text_of(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid("Line {line} is not UTF-8. Save the file as UTF-8.", line=line) from error


@contextmanager
def located(place: str) -> Iterator[None]:
    """Starts a refusal with the place in the file."""
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{place}: {error}") from error


def _too_deep(name: str) -> Invalid:
    return Invalid(
        '"{name}" lies more than {most_levels} levels deep.', name=name[:LONGEST_NAME], most_levels=MOST_LEVELS
    )
