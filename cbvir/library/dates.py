"""Dates of taking, which may be known only to the year, the month or the day.

People see a prefix of ISO 8601, such as `1923-05`. The database holds it filled up with zeros, so that it sorts at the
start of its period under any collation.
"""

import re

_ZEROS = "0000-00-00T00:00:00"
_UNKNOWN = re.compile(r"(-00)*T00:00:00$")


def stored(date: str) -> str:
    return date and date + _ZEROS[len(date) :]


def as_known(taken: str) -> str:
    """Midnight to the second is read as a day with no time."""
    return _UNKNOWN.sub("", taken)
