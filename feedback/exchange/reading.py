"""Reads a feedback file into sessions, and refuses it whole if any row is wrong. Writes nothing."""

import functools
import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from cbvir.accounts.models import NAME_LENGTH, name_key
from cbvir.errors import Invalid
from cbvir.library.finding import ImageFinder
from cbvir.library.scope import Scope
from cbvir.tables import Row, parse_time, read_table
from cbvir.text import fold, fold_name, one_line
from feedback.models import LONGEST_LABEL, Goal, Mark
from search.words import LONGEST_QUERY

COLUMNS = (
    "user",
    "image",
    "mark",
    "session",
    "label",
    "time",
    "source",
    "kind",
    "text",
    "saved",
    "question",
    "prompted",
)
# Without a mark column every row is a yes, so a no under one of these headings must not be overlooked.
LIKE_MARK = ("marks", "vote", "votes", "answer", "response", "judgement", "judgment", "relevant", "relevance", "value")
PRIVATE = "private"
ERRORS_SHOWN = 10

YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
MARKS = {value: value for value in Mark.Value.values} | {w: "yes" if said else "no" for w, said in YES_OR_NO.items()}
KINDS = {kind: kind for kind in (*Goal.values, PRIVATE)} | {"one of": "one-of", "one_of": "one-of"}

Choice = TypeVar("Choice")


class Given(NamedTuple):
    value: str
    time: datetime | None
    prompted: bool
    row: int


@dataclass
class FileSession:
    user: str
    name: str
    kind: str
    label: str
    question: str
    row: int  # its first
    text: str = ""
    saved: bool = False
    marks: dict[int, Given] = field(default_factory=dict)

    def add(self, image: int, given: Given) -> None:
        """Of two marks on one image, the later stands, and any answer beats a mere `seen`."""
        earlier = self.marks.setdefault(image, given)
        if earlier.value == given.value or given.value == Mark.Value.SEEN:
            return
        if earlier.value == Mark.Value.SEEN:
            self.marks[image] = given
        elif not earlier.time or not given.time or earlier.time == given.time:
            raise Invalid(
                "It says {given} where row {row} says {earlier}, and no time tells which is later.",
                given=given.value,
                row=earlier.row,
                earlier=earlier.value,
            )
        elif given.time > earlier.time:
            self.marks[image] = given

    @property
    def digest(self) -> str:
        """The same for the same session, however its file was saved or ordered."""
        marks = sorted((image, given.value, str(given.time)) for image, given in self.marks.items())
        content = [name_key(self.user), self.name, self.kind, fold_name(self.label), marks]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def read_sessions(file: Path | IO[bytes], scope: Scope, *, one_of: bool) -> list[FileSession]:
    table = read_table(file, COLUMNS + LIKE_MARK, ("user", "image"))
    for column in [name for name in table.columns if name in LIKE_MARK and "mark" not in table.columns]:
        if any(MARKS.get(_word(row.cells[column]), "yes") != "yes" for row in table.rows):
            raise Invalid(
                "The column {column} seems to hold marks. Call it mark, or remove it if every row is a yes.",
                column=column,
            )
    if not {"session", "label"} & set(table.columns):
        raise Invalid("The file needs a session column or a label column, to tell what each mark was about.")
    reader, errors = _Reader(table.rows, scope, one_of), []
    for row in table.rows:
        try:
            reader.read(row)
        except Invalid as error:
            errors.append(f"Row {row.number}: {error}")
            if len(errors) == ERRORS_SHOWN:
                break
    if errors:
        raise Invalid("\n".join([*errors, "Nothing was imported."]))
    sessions = list(reader.sessions.values())
    _name_the_question([session for session in sessions if session.kind == Goal.ONE_OF and not session.question])
    return sessions


class _Reader:
    def __init__(self, rows: list[Row], scope: Scope, one_of: bool) -> None:
        self.sessions: dict[tuple[str, ...], FileSession] = {}
        self._usual_kind = Goal.ONE_OF.value if one_of else Goal.CATEGORY.value
        self._image, self._time = functools.cache(ImageFinder(scope).find), functools.cache(parse_time)
        self._session = functools.cache(self._find_session)
        self._row = 0
        # People write a session's label on its first row only.
        self._labels: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for cells in (row.cells for row in rows):
            if cells.get("session") and cells.get("label"):
                labels = self._labels[name_key(cells["user"]), _session_name(cells["session"])]
                labels.setdefault(fold_name(cells["label"]), cells["label"])

    def read(self, row: Row) -> None:
        cells, self._row = row.cells, row.number
        session = self._session(*(cells.get(name, "") for name in ("user", "session", "label", "kind", "question")))
        if not cells["image"]:
            raise Invalid("The image is empty.")
        if cells.get("text") and not session.text:
            session.text = one_line(cells["text"], "The text", LONGEST_QUERY)
        session.saved |= bool(session.label) and _flag(cells, "saved")
        time = self._time(cells["time"]) if cells.get("time") else None
        given = Given(_choose(MARKS, "mark", cells.get("mark", "yes")), time, _flag(cells, "prompted"), row.number)
        session.add(self._image(cells["image"], cells.get("source", "")), given)

    def _find_session(self, user: str, name: str, label: str, kind: str, question: str) -> FileSession:
        user, kind = one_line(user, "The user", NAME_LENGTH), _choose(KINDS, "kind", kind or self._usual_kind)
        name = _session_name(name)
        if kind == Goal.CATEGORY:
            kind = self._usual_kind
        if not label and kind != Goal.ONE_OF and (labels := self._labels.get((name_key(user), name))):
            if len(labels) > 1:
                raise Invalid('The label is empty, and the session "{name}" has several.', name=name)
            (label,) = labels.values()
        label = one_line(label, "The label", LONGEST_LABEL, required=kind == Goal.ONE_OF)
        if not name and not label:
            raise Invalid("It needs a session or a label.")
        question = one_line(question, "The question", 64, required=False) if kind == Goal.ONE_OF else ""
        key = (name_key(user), name, fold_name(label), kind, question)
        return self.sessions.setdefault(key, FileSession(user, name, kind, label, question, self._row))


def _choose(choices: Mapping[str, Choice], column: str, cell: str) -> Choice:
    if _word(cell) not in choices:
        raise Invalid(
            'The {column} is "{cell}", and must be one of: {names}.',
            column=column,
            cell=cell[:50],
            names=", ".join(list(choices)[:4]),
        )
    return choices[_word(cell)]


@functools.lru_cache(maxsize=256)
def _word(cell: str) -> str:
    return fold(cell).removesuffix(".")


def _session_name(cell: str) -> str:
    """East Asian keyboards type full-width digits."""
    return unicodedata.normalize("NFKC", cell)


def _flag(cells: Mapping[str, str], column: str) -> bool:
    return _choose(YES_OR_NO, column, cells.get(column) or "no")


def _name_the_question(sessions: list[FileSession]) -> None:
    """A file's one-of labels are alternatives to each other."""
    question = hashlib.sha256(
        json.dumps(sorted({fold_name(session.label) for session in sessions})).encode()
    ).hexdigest()
    for session in sessions:
        session.question = question[:16]
