"""Find a table's header and read the rows under it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from os import SEEK_END
from pathlib import Path
from typing import IO

from cbvir.errors import Invalid
from cbvir.tables import limits
from cbvir.tables.grids import Grid, grids_of
from cbvir.tables.writing import ERROR_VALUE, unguarded


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # one for each of the table's columns


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]  # the known columns that are present, in the file's order
    rows: list[Row]


@dataclass(frozen=True)
class _Header:
    grid: Grid
    number: int
    names: list[str]
    known: list[str]


def read_table(file: Path | IO[bytes], columns: Collection[str], required: Collection[str]) -> Table:
    """Read CSV or .xlsx. `columns` are the lower-case names to look for; others are ignored. Raises Invalid."""
    header = _header(grids_of(_content(file)), {*columns, *required}, required)
    return Table(tuple(header.known), list(_rows(header)))


def _content(file: Path | IO[bytes]) -> bytes:
    if isinstance(file, Path):
        try:
            with file.open("rb") as opened:
                return _content(opened)
        except OSError as error:
            raise Invalid("{file} cannot be read: {strerror}.", file=file, strerror=error.strerror) from error
    if file.seekable():
        limits.check_bytes(file.seek(0, SEEK_END), limits.MOST_BYTES)
        file.seek(0)
    data = file.read(limits.MOST_BYTES + 1)
    limits.check_bytes(len(data), limits.MOST_BYTES)
    if not data:
        raise Invalid("The file is empty.")
    return data


@lru_cache(maxsize=1024)
def _name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.replace("\ufeff", "").strip()).lower()


def _header(grids: list[Grid], columns: set[str], required: Collection[str]) -> _Header:
    """The first row that names the most columns, with whichever separator or on whichever sheet."""
    column_named = {_name(column): column for column in columns}
    searched = limits.ROWS_SEARCHED_FOR_HEADER
    candidates, faults = [], []
    for grid in grids:
        try:
            for number, cells in enumerate(islice(grid.rows(searched), searched), 1):
                names = [column_named.get(name, name) for name in map(_name, cells)]
                if known := [name for name in names if name in columns]:
                    candidates.append(_Header(grid, number, names, known))
        except Invalid as fault:  # perhaps only the wrong separator
            faults.append(fault)
    if not candidates:
        expected = ", ".join(required or sorted(columns))
        raise (
            faults[0]
            if faults
            else Invalid("No row names the columns. Add a header row with: {expected}.", expected=expected)
        )
    complete = [header for header in candidates if set(required) <= set(header.known)]
    header = max(complete or candidates, key=lambda header: len(set(header.known)))
    if missing := [name for name in required if name not in header.known]:
        raise Invalid(
            "Row {number}, the header, has no column named {names}.", number=header.number, names=" or ".join(missing)
        )
    if repeated := [name for name in columns if header.known.count(name) > 1]:
        raise Invalid(
            "Row {number}, the header, has the column {repeated} more than once. Keep one.",
            number=header.number,
            repeated=min(repeated),
        )
    if len(sheets := {other.grid.sheet for other in complete if set(other.known) == set(header.known)}) > 1:
        raise Invalid(
            "Several sheets hold such a table ({names}). Keep one, or hide the others.", names=", ".join(sorted(sheets))
        )
    return header


def _rows(header: _Header) -> Iterator[Row]:
    width = len(header.names)
    places = {name: header.names.index(name) for name in header.known}
    texts: dict[str, str] = {}  # most cells repeat, and are cleaned and stored once
    for number, cells in islice(enumerate(header.grid.rows(header.number), 1), header.number, None):
        if len(cells) > width and not header.grid.sheet and "".join(cells[width:]).strip():
            raise Invalid(
                "Row {number} has {count} cells, and the header has {width}. Put quotes around a cell that holds the "
                "separator.",
                number=number,
                count=len(cells),
                width=width,
            )
        if cells == ["```"]:  # pasted from a Markdown page
            continue
        cells += [""] * (width - len(cells))
        row = {}
        for name, place in places.items():
            if (cell := cells[place]) not in texts:
                if ERROR_VALUE.match(cell.strip()):
                    raise Invalid(
                        "Row {number} has the spreadsheet error {cell} as its {name}. Correct it.",
                        number=number,
                        cell=cell.strip(),
                        name=name,
                    )
                texts[cell] = unguarded(cell.strip())
            row[name] = texts[cell]
        is_header_again = len(row) > 1 and all(_name(cell) == _name(name) for name, cell in row.items())
        if any(row.values()) and not is_header_again:
            yield Row(number, row)
