"""How people's interest in a category comes and goes."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np

from taxonomy.pipeline.searches import Search

HALF_LIFE = timedelta(days=30)


def interest(searches: Iterable[Search], now: datetime) -> float:
    """log2 of a count of people, in which each one's latest search weighs half as much for every month of age.

    Age is measured from a fixed date, so that values stay comparable without being recomputed as time passes.
    """
    latest: dict[int, float] = {}
    for search in searches:
        half_lives = min(search.time, now).timestamp() / HALF_LIFE.total_seconds()
        latest[search.ballot.user] = max(half_lives, latest.get(search.ballot.user, half_lives))
    return float(np.logaddexp2.reduce(list(latest.values()))) if latest else 0.0


def is_stale(searches: list[Search], proposed: datetime, last_activity: datetime, days: int) -> bool:
    """Only use of the library ages a proposal, and never from before it was made. A named one does not age."""
    if any(search.label for search in searches):
        return False
    return last_activity - max([proposed, *(search.time for search in searches)]) > timedelta(days=days)
