"""The fields that can be corrected, and the values that they take."""

import unicodedata
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from cbvir.errors import Invalid
from cbvir.library.models import Image
from cbvir.tables import parse_date
from cbvir.text import one_line, tidy

LABELS = {
    "title": _("Title"),
    "caption": _("Caption"),
    "creator": _("Creator"),
    "credit": _("Credit line"),
    "rights": _("Rights"),
    "reference": _("Reference number"),
    "place": _("Place"),
    "taken": _("Date"),
}
FIELD_OF_COLUMN = {name: name for name in LABELS} | {
    "description": "caption",
    "photographer": "creator",
    "credit_line": "credit",
    "copyright": "rights",
    "reference_number": "reference",
    "date": "taken",
}
MULTILINE = ("caption", "rights")
LONGEST = 10_000


def named(name: str) -> str:
    if field := FIELD_OF_COLUMN.get(name.lower()):
        return field
    raise Invalid("There is no field {name!a}. There are: {names}.", name=name[:100], names=", ".join(LABELS))


def given_in(cells: Mapping[str, str]) -> dict[str, str]:
    """A row's cells that are not blank, by field."""
    given: dict[str, str] = {}
    for column, cell in cells.items():
        if cell and (field := FIELD_OF_COLUMN.get(column)) and given.setdefault(field, cell) != cell:
            raise Invalid(
                "The columns {column} and {field} mean the same, and differ. Keep one.", column=column, field=field
            )
    return given


def shown(image: Image, field: str) -> str:
    return image.date if field == "taken" else getattr(image, field)


def tidied(field: str, text: str) -> str:
    """The same for texts that differ only as a form or a spreadsheet would make them."""
    if field in MULTILINE:
        return "\n".join(map(tidy, unicodedata.normalize("NFC", text).strip().splitlines()))
    return tidy(text)


def checked(field: str, text: str) -> str:
    one_line(text, f"The {LABELS[field].lower()}", LONGEST, required=False)
    text = tidied(field, text)
    return parse_date(text) if field == "taken" and text else text
