"""Decides which groups have enough trusted backing to be proposed."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from feedback.votes import NO
from search.space import Ids
from taxonomy.consensus.base import Quorum
from taxonomy.consensus.default import moves
from taxonomy.consensus.default.hierarchy import overlaps
from taxonomy.consensus.default.mixture import Group, Mixture
from taxonomy.consensus.default.sheet import Sheet

SIGNIFICANT = 6.0  # nats, where every search belongs to some group
CHANCE = 3.0
TWINS = 0.95  # the F1 of their members
OBJECTION = 0.15  # the share of a category's suggestions that a search must refuse to speak against it


def proposed(mixture: Mixture, quorum: Quorum, earnings: Mapping[Group, float]) -> list[Group]:
    """The weakest are judged first, and then count as nobody's rival: or two halves would keep each other out."""
    least = _bar(mixture)
    dropped = {group for group in mixture.groups if not (_vouched(mixture, group) or _quorate(mixture, group, quorum))}
    for group in sorted(mixture.groups, key=earnings.__getitem__):
        is_doubtful = earnings[group] < least and not (group in dropped or group.anchor or _vouched(mixture, group))
        if is_doubtful and moves.earnings(mixture, group, dropped) < least:
            dropped.add(group)
    return sorted((group for group in mixture.groups if group not in dropped), key=lambda group: min(group.ballots))


def twins(mixture: Mixture, members: Mapping[Group, Ids]) -> dict[Group, Group]:
    """For each group that only repeats the members of a better backed one, that one. What people named stays."""
    named = {group for group in members if any(mixture.sheets[key].pinned for key in group.ballots)}
    groups = sorted(members, key=lambda group: (group not in named, -len(group.ballots)))
    sets = [members[group] for group in groups]
    sizes = np.array([len(images) for images in sets])
    found: dict[Group, Group] = {}
    for lesser, better in np.argwhere(np.tril(2 * overlaps(sets, sets) >= TWINS * (sizes + sizes[:, None]), -1)):
        if groups[lesser] not in named and groups[better] not in found:
            found.setdefault(groups[lesser], groups[better])
    return found


def _vouched(mixture: Mixture, group: Group) -> bool:
    return any(mixture.sheets[key].ballot.vouched for key in group.ballots)


def _quorate(mixture: Mixture, group: Group, quorum: Quorum) -> bool:
    backers = _backers(mixture, group)
    people = {sheet.ballot.user for sheet in backers}
    return len({sheet.fingerprint for sheet in backers}) >= quorum.searches and len(people) >= quorum.people


def _bar(mixture: Mixture) -> float:
    """What a group must earn to be more than chance. Among many one-off briefs, a few always agree."""
    return SIGNIFICANT + CHANCE * mixture.loose_share * float(np.log1p(mixture.loose))


def refuted(mixture: Mixture, members: Mapping[Group, Ids]) -> set[Group]:
    """Groups whose suggestions were refused by more than twice as many people as back them.

    A search's suggestions are put down to the smallest category that holds nearly all of them.
    """
    refusals = [sheet for sheet in mixture.sheets.values() if len(sheet.suggested) and mixture.people.trusts(sheet)]
    refusals = [sheet for sheet in refusals if (sheet.marks[sheet.suggested] == NO).mean() >= OBJECTION]
    groups = sorted(members, key=lambda group: len(members[group]))
    shared = overlaps([sheet.images[sheet.suggested] for sheet in refusals], [members[group] for group in groups])
    objectors: dict[Group, set[int]] = defaultdict(set)
    for sheet, counts in zip(refusals, shared, strict=True):
        for place in np.flatnonzero(counts >= 0.9 * len(sheet.suggested))[:1]:
            if sheet.ballot.id not in groups[place].ballots:
                objectors[groups[place]].add(sheet.ballot.user)
    return {
        group
        for group, people in objectors.items()
        if not _vouched(mixture, group) and len(people) > 2 * len({s.ballot.user for s in _backers(mixture, group)})
    }


def _backers(mixture: Mixture, group: Group) -> list[Sheet]:
    """Trusted searches that said yes to more than what a category had suggested."""
    sheets = (mixture.sheets[key] for key in group.ballots)
    return [sheet for sheet in sheets if mixture.people.trusts(sheet) and sheet.unprompted]
