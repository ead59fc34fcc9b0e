"""A table of corrections. A blank cell changes nothing. With no column for the image, its reference finds it."""

import re
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from django.db.models import F

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.library.corrections import fields
from cbvir.library.finding import ImageFinder
from cbvir.library.scope import Scope, scope_for
from cbvir.tables import read_table, write_table

MOST_FAULTS = 10
IMAGE_COLUMNS = ("image", "path", "filename", "file_name", "file", "id")
SPECIAL = {"[empty]": "", "[file]": None}
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(E\+\d{1,3})?", re.ASCII)

Wishes = dict[int, dict[str, tuple[str | None, int]]]  # by image and field: the value, and the row that gives it


def export(actor: User, stream: Any) -> None:
    """The present values, as a table to edit and bring back."""
    actor.require(Role.CURATOR)
    images = scope_for(actor).images().only("corrections", *fields.LABELS).order_by("pk")
    placed: Any = images.annotate(file=F("location__path"), source=F("location__source__name"))
    rows = ([i.file, i.source, *(fields.shown(i, name) for name in fields.LABELS)] for i in placed.iterator(2000))
    write_table(stream, ["image", "source", *fields.LABELS], rows)


def wishes_in(file: Path | IO[bytes], scope: Scope) -> Wishes:
    table = read_table(file, [*IMAGE_COLUMNS, "source", *fields.FIELD_OF_COLUMN], [])
    keys = (*IMAGE_COLUMNS, "reference", "reference_number")
    if not (key := next((column for column in keys if column in table.columns), None)):
        raise Invalid("The table needs a column named image, with paths or ids, or one named reference.")
    if not set(table.columns) & set(fields.FIELD_OF_COLUMN) - {key}:
        raise Invalid(
            "The table has no column to correct from. These are read: {names}.", names=", ".join(fields.LABELS)
        )
    find = ImageFinder(scope).find if key in IMAGE_COLUMNS else _ReferenceFinder(scope).find
    wishes: Wishes = defaultdict(dict)
    faults = []
    for row in table.rows:
        try:
            if not row.cells[key]:
                raise Invalid("The {key} is blank.", key=key)
            image = find(row.cells[key], row.cells.get("source", ""))
            for name, cell in fields.given_in(row.cells | {key: ""}).items():
                value = SPECIAL[cell.lower()] if cell.lower() in SPECIAL else fields.checked(name, cell)
                earlier, number = wishes[image].setdefault(name, (value, row.number))
                if earlier != value:
                    raise Invalid(
                        "Row {number} gives the same image another {labels}.",
                        number=number,
                        labels=fields.LABELS[name].lower(),
                    )
        except Invalid as fault:
            faults.append(f"Row {row.number}: {fault}")
            if len(faults) == MOST_FAULTS:
                break
    if faults:
        raise Invalid("\n".join([*faults, "Nothing was changed."]))
    return wishes


def refuse_mangled(present: str, value: str | None, row: int) -> None:
    """A spreadsheet saves the reference 007 as 7, 1923.10 as 1923.1, and the month 1923-05 as its first day."""
    if not value or value == present:
        return
    are_numbers = NUMBER.fullmatch(present) and NUMBER.fullmatch(value)
    is_same_number = are_numbers and ("E" in value or Decimal(value) == Decimal(present))
    if is_same_number or (re.fullmatch(r"\d{4}-\d\d", present) and value == f"{present}-01"):
        raise Invalid(
            'Row {row}: "{value}" looks like "{present}" as a spreadsheet rewrites it. Open that column as text, or '
            "remove it. If you do mean the change, make it without a table. Nothing was changed.",
            row=row,
            value=value,
            present=present,
        )


class _ReferenceFinder:
    def __init__(self, scope: Scope) -> None:
        self._images = defaultdict(list)
        rows = scope.images().exclude(reference="").values_list("reference", "pk", "location__source__name")
        for reference, pk, source in rows.iterator():
            self._images[reference.casefold()].append((pk, source.casefold()))

    def find(self, cell: str, source: str) -> int:
        found = [pk for pk, name in self._images.get(cell.casefold(), []) if source.casefold() in ("", name)]
        if len(found) != 1:
            raise Invalid(
                '{count} images have the reference "{cell}". Name it in a column called image.',
                count=len(found),
                cell=cell,
            )
        return found[0]
