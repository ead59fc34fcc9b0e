"""The order in which moves are tried: over everything for a rebuild, or around what changed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from search.space import best
from taxonomy.consensus.base import Ballot
from taxonomy.consensus.default import moves
from taxonomy.consensus.default.mixture import Group, Mixture

SWEEPS = 3
NEAR_GROUPS = 12
FEWEST_IN_A_CHILD = 3
RENEWED = 0.1  # the share of a group's ballots that must change before it is examined again
RECENT = 30  # ballots that stored groups may not have seen


def build(mixture: Mixture) -> None:
    mixture.learn_people()
    _pin(mixture, mixture.sheets)
    for sweep in range(SWEEPS):
        _seed(mixture, mixture.sheets, fewest=3 if sweep else 4)
        mixture.learn_people()
        for _ in range(2):
            moves.move(mixture, mixture.sheets)
            _examine(mixture)
            mixture.learn_people()
    moves.move(mixture, mixture.sheets)
    mixture.learn_people()


def resume(mixture: Mixture, stored: Sequence[Collection[int]]) -> None:
    """Fits stored groups, without the ballots that have gone or are now anchored elsewhere."""
    mixture.learn_people()
    taken: set[int] = set()
    anchors: set[str | None] = {None}
    groups = []
    for ballots in stored:
        keys = [key for key in sorted(ballots) if key in mixture.sheets and key not in taken]
        anchor = next((a for a in map(mixture.anchor, keys) if a not in anchors), None)
        keys = [key for key in keys if mixture.anchor(key) in (None, anchor)]
        if mixture.viable(keys):
            groups.append(keys)
            taken.update(keys)
            anchors.add(anchor)
    for shortlist in (0, 0):  # habits and memberships each sharpen the other
        mixture.replace(list(mixture.groups), [mixture.fit(keys, shortlist) for keys in groups])
        mixture.learn_people()
    for group in mixture.groups:
        mixture.canvass(group)
    _pin(mixture, mixture.sheets)
    moves.move(mixture, mixture.sheets)
    _seed(mixture, sorted(mixture.sheets.keys() - mixture.home.keys())[-RECENT:])
    mixture.learn_people()


def absorb(mixture: Mixture, ballots: Sequence[Ballot], withdrawn: Collection[int], stale: Iterable[Group]) -> None:
    """Takes in changed ballots, and fits the `stale` groups again."""
    untouched = set(mixture.groups)
    changed = [ballot.id for ballot in ballots]
    gone = {*changed, *withdrawn} & mixture.sheets.keys()
    left = [*stale, *(mixture.home[key] for key in sorted(gone) if key in mixture.home)]
    mixture.forget(gone)
    moves.regroup(mixture, {group: group.ballots - gone for group in left})
    for ballot in ballots:
        mixture.put(ballot)
    _introduce(mixture, changed)
    _pin(mixture, changed)
    moves.move(mixture, changed)
    _seed(mixture, changed)
    moves.move(mixture, {key for group in mixture.groups if group not in untouched for key in group.fits})
    _examine(mixture, untouched)
    mixture.learn_people()


def _introduce(mixture: Mixture, keys: Iterable[int]) -> None:
    """Fits new ballots to the groups nearest to them."""
    callers: dict[Group, list[int]] = {}
    directions = np.array([group.direction for group in mixture.groups])
    for key in keys:
        if mixture.groups and mixture.sheets[key].telling:
            for place in best(directions @ mixture.sheets[key].direction, NEAR_GROUPS):
                callers.setdefault(mixture.groups[place], []).append(key)
    for group, near in callers.items():
        mixture.audition(group, near)


def _pin(mixture: Mixture, keys: Iterable[int]) -> None:
    """Puts anchored ballots with the rest of their anchor, and a vouched one without an anchor in its own group."""
    names = {key: sheet.ballot.anchor or key for key, sheet in mixture.sheets.items() if sheet.pinned}
    for name in dict.fromkeys(names[key] for key in keys if key in names and key not in mixture.home):
        own = {key for key in names if names[key] == name}
        old = {mixture.home[key] for key in own if key in mixture.home}
        if mixture.viable(own := own.union(*(group.ballots for group in old))):
            mixture.replace(old, [mixture.fit(own)])


def _seed(mixture: Mixture, keys: Iterable[int], fewest: int = 3) -> None:
    """Tries a new group from each loose ballot: the tightest first, so that a parent does not swallow its children."""
    tried: set[int] = set()
    for key in sorted(keys, key=lambda key: -mixture.sheets[key].tightness):
        sheet = mixture.sheets[key]
        is_promising = len(sheet.yes) >= fewest and mixture.people.trusts(sheet)
        if is_promising and key not in mixture.home and key not in tried:
            favourite = mixture.favourite(key)
            if favourite is None or mixture.surplus(key, favourite) < 2:
                tried |= moves.found(mixture, key)


def _examine(mixture: Mixture, but: Collection[Group] = ()) -> None:
    """Tries each move once on the groups that have changed enough. This is most of the method's cost."""
    steps: list[Callable[[Mixture, Group], None]] = [moves.merge, moves.split, _rescue, moves.dissolve]
    due = [group for group in mixture.groups if group not in but and _is_due(mixture, group)]
    for step in steps:
        for group in sorted(mixture.groups, key=lambda group: len(group.ballots)):
            if group not in but and _is_due(mixture, group) and group in mixture.groups:
                step(mixture, group)
    for group in set(due).intersection(mixture.groups):
        mixture.examined_among.update(dict.fromkeys(group.ballots, group.ballots))


def _is_due(mixture: Mixture, group: Group) -> bool:
    before = Counter(filter(None, map(mixture.examined_among.get, group.ballots)))
    return all(kept <= (1 - RENEWED) * max(len(then), len(group.ballots)) for then, kept in before.items())


def _rescue(mixture: Mixture, group: Group) -> None:
    """Tries a new group from the ballot that this one explains worst, and from the narrowest: it may hide a child."""
    sizes = {key: len(mixture.sheets[key].yes) for key in sorted(group.ballots) if not mixture.sheets[key].pinned}
    if not (able := [key for key in sizes if sizes[key] >= 4]):
        return
    tried = moves.found(mixture, min(able, key=lambda key: mixture.score(key, group) / sizes[key]))
    narrowest = max(able, key=lambda key: mixture.sheets[key].tightness)
    if group in mixture.groups and len(group.ballots) >= 2 * FEWEST_IN_A_CHILD and narrowest not in tried:
        moves.found(mixture, narrowest)
