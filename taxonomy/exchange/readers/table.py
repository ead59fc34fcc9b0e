"""A vocabulary in a table, with a row for each category."""

import io
import re
from collections import defaultdict

from cbvir.errors import Invalid
from cbvir.tables import Row, read_table
from cbvir.text import fold_name
from taxonomy.exchange.readers.terms import Term, Vocabulary, is_uri, key_of, levels_of, located

# Each column, with the other headings that it goes by.
HEADINGS = {
    "name": ("category", "keyword", "term", "label"),
    "parent": ("parents", "parent_id", "broader"),
    "description": ("definition",),
    "synonyms": ("synonym",),
    "id": ("uri",),
}


def read(data: bytes) -> Vocabulary:
    rows, vocabulary, keys = _rows(data), Vocabulary(), []
    for row in rows:
        with located(f"Row {row.number}"):
            keys.append(_add(vocabulary, row.cells))
    parents = _Parents(vocabulary, {row.cells["id"]: key for row, key in zip(rows, keys, strict=True)})
    for row, key in zip(rows, keys, strict=True):
        with located(f"Row {row.number}"):
            vocabulary.terms[key].parents += parents.named_in(row.cells["parent"])
    return vocabulary


def _rows(data: bytes) -> list[Row]:
    table = read_table(io.BytesIO(data), [name for own, others in HEADINGS.items() for name in (own, *others)], ())
    found = {own: [name for name in (own, *others) if name in table.columns] for own, others in HEADINGS.items()}
    if not found["name"]:
        raise Invalid("The header has no column named name.")
    for own in ("name", "parent"):
        if len(found[own]) > 1:
            raise Invalid(
                "The columns {names} both give the {own}. Rename or remove one.",
                names=" and ".join(found[own]),
                own=own,
            )
    return [
        Row(row.number, {own: row.cells[names[0]] if names else "" for own, names in found.items()})
        for row in table.rows
    ]


def _add(vocabulary: Vocabulary, cells: dict[str, str]) -> str:
    if not (levels := levels_of(cells["name"])):
        raise Invalid("The name is empty.")
    if cells["id"] and len(levels) == 1:
        term = vocabulary.add(key := f"\t{cells['id']}", levels[0])
        if fold_name(term.name) != fold_name(levels[0]):
            raise Invalid('"{name}" has the same id.', name=term.name)
    else:
        term = vocabulary.terms[key := vocabulary.add_path(levels)]
    _describe(term, cells)
    return key


def _describe(term: Term, cells: dict[str, str]) -> None:
    if term.description and cells["description"] not in ("", term.description):
        raise Invalid(
            'An earlier row describes "{name}" differently. If they are two, give each an id.', name=term.name
        )
    term.description = term.description or cells["description"]
    term.synonyms += re.split(r"[;|\r\n]", cells["synonyms"])
    # An id such as "A:1" has the form of a URI, and means something else in the next table.
    if cells["id"].startswith(("http://", "https://", "urn:")) and is_uri(cells["id"]):
        term.uri = cells["id"]


class _Parents:
    """Finds a parent by its id, its name or its path."""

    def __init__(self, vocabulary: Vocabulary, by_id: dict[str, str]) -> None:
        self._vocabulary, self._by_id = vocabulary, {id: key for id, key in by_id.items() if id}
        self._by_name = defaultdict(list)
        for key, term in vocabulary.terms.items():
            self._by_name[fold_name(term.name)].append(key)

    def named_in(self, cell: str) -> list[str]:
        is_one = cell in self._by_id or fold_name(cell) in self._by_name
        return [self._find(part.strip()) for part in ([cell] if is_one else cell.split(";")) if levels_of(part)]

    def _find(self, text: str) -> str:
        # pandas writes 7 as 7.0 in a column that has empty cells.
        if key := self._by_id.get(text) or self._by_id.get(text.removesuffix(".0")):
            return key
        levels = levels_of(text)
        if len(found := self._by_name.get(fold_name(text), [])) == 1:
            return found[0]
        if key_of(levels) in self._vocabulary.terms:
            return key_of(levels)
        if found:
            raise Invalid(
                'Several categories are called "{text}". Give the parent\'s id, or its path with |.', text=text
            )
        if self._by_id:
            raise Invalid('No row has the id or the name "{text}".', text=text[:200])
        key = self._vocabulary.add_path(levels)
        self._vocabulary.notes.append(f'The parent "{text}" has no row of its own. Check its spelling.')
        return key
