"""Files as grids of text: a CSV file has one for each possible separator, and a workbook one for each sheet."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import chain, islice
from json import detect_encoding
from typing import Any
from zipfile import ZipFile

from cbvir.errors import Invalid
from cbvir.tables import limits

_SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'


@dataclass(frozen=True)
class Grid:
    rows: Callable[[int], Iterator[list[str]]]  # given the number of rows, at the top, that may be free text
    sheet: str = ""


def grids_of(data: bytes) -> list[Grid]:
    if data.startswith(b"PK\x03\x04"):
        return _sheets(data)
    # Unicode only. The same bytes are Danish in one code page and Polish in another, and the file does not say which.
    encoding = detect_encoding(data)
    limits.check_rows(max(data.count(b"\n"), data.count(b"\r")))
    stated = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', data[:64].decode(encoding, "replace"), re.IGNORECASE)
    separators = stated[1] if stated and stated[1] not in '"\r ' else ",;\t"
    return [Grid(partial(_csv_rows, data, encoding, separator, bool(stated))) for separator in separators]


def _csv_rows(data: bytes, encoding: str, separator: str, has_sep_line: bool, free_rows: int) -> Iterator[list[str]]:
    lines = TextIOWrapper(BytesIO(data), encoding, "replace", newline="")
    if has_sep_line:  # spreadsheets hide it, so it has no row number
        lines.readline()
    top = islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), free_rows)
    rest = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(chain(top, rest), 1):
            if "\0" in (text := "".join(cells)) or "\ufffd" in text:
                raise Invalid(
                    "Row {number} holds bytes that are not text in UTF-8, so its letters would be a guess. "
                    "{save_again} Retype any damaged characters.",
                    number=number,
                    save_again=_SAVE_AGAIN,
                )
            yield cells
    except csv.Error as error:
        raise Invalid(
            "Row {number} has a quote that is not closed at the end of its cell, or a cell of more than {csv:,} "
            'characters. Inside a quoted cell, write a quote twice ("").',
            number=number + 1,
            csv=csv.field_size_limit(),
        ) from error


def _sheets(data: bytes) -> list[Grid]:
    from openpyxl import load_workbook  # slow to import

    with _workbook_damage_reported():
        limits.check_bytes(
            sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()), limits.MOST_UNPACKED_BYTES
        )
        sheets = load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets
    return [Grid(partial(_sheet_rows, sheet), sheet.title) for sheet in sheets if sheet.sheet_state == "visible"]


def _sheet_rows(sheet: Any, free_rows: int) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some writers state a wrong size
    with _workbook_damage_reported():
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            limits.check_rows(number)
            yield [_text(value) for value in values]


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.15g}"  # the digits that a spreadsheet shows
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat()
    return str(value).replace("_x000D_", "\r")


@contextmanager
def _workbook_damage_reported() -> Iterator[None]:
    try:
        yield
    except Invalid:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise Invalid(
            "The file is damaged, or is not an .xlsx workbook. {save_again}", save_again=_SAVE_AGAIN
        ) from error
