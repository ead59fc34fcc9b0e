"""CSV exports, in which people's text stays text.

An apostrophe goes before a cell that a spreadsheet would run as a formula or take for an error, and outside a space at
either end, which the reader would strip. A cell that already looks so guarded gets one more, so that removing one is
always right.
"""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

ERROR_VALUE = re.compile(r"#(DIV/0!|N/A|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)[\s']*$")
_RISKY_START = re.compile(rf"'*([=+\-@\s]|{ERROR_VALUE.pattern})")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def write_table(stream: Any, columns: Sequence[str], rows: Iterable[Mapping[str, object] | Sequence[object]]) -> None:
    """Write to anything with `write(str)`. A row is its values in the order of `columns`, or by column name."""
    writer = csv.writer(stream)
    writer.writerow(columns)
    for row in rows:
        values = [row.get(column) for column in columns] if isinstance(row, Mapping) else row
        writer.writerow(map(_guarded, values))


def unguarded(cell: str) -> str:
    start = 1 if cell.startswith("'") and _RISKY_START.match(cell) else 0
    return cell[start : -1 if cell.endswith("'") and _ends_in_space(cell) else None]


def _guarded(value: object) -> str:
    text = "" if value is None else value.isoformat() if isinstance(value, datetime) else str(value)
    before = "'" if _RISKY_START.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else ""
    return before + text + ("'" if _ends_in_space(text) else "")


def _ends_in_space(text: str) -> bool:
    return text.rstrip("'")[-1:].isspace()
