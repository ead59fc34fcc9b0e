"""Tells which stored category each finding is, so that ids survive updates and rebuilds."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from search.space import Ids

# The share of the smaller side's sessions that two groups must have in common to be one category.
SAME_SESSIONS = 0.5
# The F1 of their members from which a new finding is a rejected category over again.
SAME_MEMBERS = 0.7


def match(
    findings: Sequence[tuple[str, frozenset[int]]], categories: Mapping[int, tuple[str, frozenset[int]]]
) -> list[int | None]:
    """Each side is (anchor, sessions). An anchor settles it; otherwise the closest pairs go first, one to one."""
    by_anchor = {anchor: category for category, (anchor, _) in categories.items() if anchor}
    matched = [by_anchor.get(anchor) for anchor, _ in findings]
    backed_by = defaultdict(list)
    for category, (anchor, sessions) in categories.items():
        for session in () if anchor else sessions:
            backed_by[session].append(category)

    pairs = []
    for position, (_, sessions) in enumerate(findings):
        for category, common in Counter(c for session in sessions for c in backed_by.get(session, ())).items():
            before = categories[category][1]
            if common >= SAME_SESSIONS * min(len(sessions), len(before)):
                pairs.append((-common / len(sessions | before), category, position))
    taken = set(matched)
    for _, category, position in sorted(pairs):
        if matched[position] is None and category not in taken:
            matched[position] = category
            taken.add(category)
    return matched


def repeats(members: Ids, rejected: Ids) -> bool:
    return bool(2 * np.isin(members, rejected).sum() >= SAME_MEMBERS * max(len(members) + len(rejected), 1))
