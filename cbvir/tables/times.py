"""Times as people and spreadsheets write them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser

from cbvir.errors import Invalid

_FIX = "Write it year first, as in 2024-02-01 or 2024-02-01T14:30:00+01:00."
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # a part that is left out shows as a difference


def parse_time(text: str) -> datetime:
    """A time with no offset is in UTC. Raises Invalid, with no row number, for a doubtful one."""
    # The conversion also refuses a time whose offset takes it outside the calendar.
    return _sure(text, lambda time: (time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC))


def parse_date(text: str) -> str:
    """A year, month, day or wall-clock time, in ISO 8601 and no more exact than it was written. Raises Invalid."""
    text = " ".join(text.split())
    for pattern, length in (("%Y", 4), ("%Y-%m", 7), ("%m/%Y", 7), ("%m.%Y", 7), ("%B %Y", 7), ("%b %Y", 7)):
        with suppress(ValueError):
            return datetime.strptime(text, pattern).isoformat()[:length]
    written = _sure(text, lambda time: time.replace(tzinfo=None)).isoformat(timespec="seconds")
    return written if "00:00" in text else written.removesuffix("T00:00:00")


def _sure(text: str, convert: Callable[[datetime], datetime]) -> datetime:
    text = " ".join(text.split())
    try:
        times = set(map(convert, _readings(text)))
    except (ValueError, ArithmeticError) as error:
        raise Invalid(
            '"{text}" is not a full date, or its time zone is not clear. {fix}', text=text[:100], fix=_FIX
        ) from error
    if len(times) > 1:
        raise Invalid(
            '"{text}" could be {one:%d %B %Y} or {other:%d %B %Y}. {fix}',
            text=text,
            one=min(times),
            other=max(times),
            fix=_FIX,
        )
    return times.pop()


def _readings(text: str) -> list[datetime]:
    if re.fullmatch(r"1\d{9}(\.\d+)?", text):  # seconds since 1970
        return [datetime.fromtimestamp(float(text), UTC)]
    with suppress(ValueError):
        return [datetime.fromisoformat(text)]
    if len(text) > 100 or not re.search(r"(?<![\d+])(1[89]|2\d)\d\d(?!\d)", text):
        raise ValueError("no year of four digits")
    text = re.sub(r"(?:UTC|GMT) ?(?=[+-])", "", text)  # dateutil reads GMT+1 as POSIX does, as an hour behind
    text = re.sub(r"^(\d{4}):(\d\d):(\d\d)", r"\1-\2-\3", text)  # as cameras write it
    if re.match(r"\d{4}", text):
        return [_complete(text, dayfirst=False)]
    if re.match(r"\d\d?\. ?\d\d?\.", text):  # nobody puts the month first between dots
        return [_complete(text, dayfirst=True)]
    return [_complete(text, dayfirst) for dayfirst in (False, True)]


def _complete(text: str, dayfirst: bool) -> datetime:
    one, other = (parser.parse(text, default=day, dayfirst=dayfirst, tzinfos=_zone) for day in _UNLIKE_DEFAULTS)
    if one != other:
        raise ValueError("a part of the date is missing")
    return one


def _zone(name: str | None, offset: int | None) -> timezone:
    if name and offset is None:
        raise ValueError("abbreviations such as CST and IST name several zones")
    return timezone(timedelta(seconds=offset or 0))
