"""The categories and their members as plain values: what every export is written from, and what a release holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

CONFIRMED, PREDICTED, NO, UNSURE = "confirmed", "predicted", "no", "unsure"
APPROVED = "approved"


class Concept(NamedTuple):
    id: int
    uri: str
    name: str
    status: str
    description: str
    synonyms: list[str]
    parents: list[int]


class Filing(NamedTuple):
    """Where one picture stands with one category."""

    category: int
    state: str
    origin: str
    confidence: float | None = None  # members only
    is_inherited: bool = False

    @property
    def is_member(self) -> bool:
        return self.state in (CONFIRMED, PREDICTED)


class Picture(NamedTuple):
    id: int
    source: str
    path: str
    checksum: str
    details: dict[str, Any]  # if asked for: its format, caption, keywords and the like, without empty ones
    filings: list[Filing]


class File(NamedTuple):
    """Part of an export that is a folder."""

    path: str  # each level is a safe name
    content: BinaryIO  # whoever takes the file closes it


@dataclass(frozen=True)
class Snapshot:
    scheme: str  # the URI of the vocabulary as a whole
    release: str
    concepts: dict[int, Concept]
    pictures: Callable[[], Iterator[Picture]]  # those with a filing, by id, and never all in memory
