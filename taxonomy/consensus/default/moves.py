"""The steps that improve a mixture. Each is judged by held-out log likelihood, in nats."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from scipy.special import entr

from feedback.votes import YES
from search.space import Mask
from taxonomy.consensus.default.looks import thinned
from taxonomy.consensus.default.mixture import Group, Mixture

UPKEEP = 5.0  # what one more group must earn
INERTIA = 0.3  # keeps a ballot from hopping between equals
RENT = 1.0
PASS = 0.3
ENT = 1.0


def regroup(mixture: Mixture, wanted: Mapping[Group, Collection[int]]) -> None:
    mixture.replace(wanted, [mixture.fit(keys) for keys in wanted.values() if mixture.viable(keys)])


def move(mixture: Mixture, keys: Iterable[int]) -> None:
    """Sends each ballot to the group that suits it best, or to none."""
    wanted: dict[Group, set[int]] = {}
    for key in sorted(keys):
        if mixture.sheets[key].pinned:
            continue
        home, target = mixture.home.get(key), mixture.favourite(key)
        if target is home or (home and mixture.advantage(key, home, target) > -INERTIA):
            continue
        if home:
            wanted.setdefault(home, set(home.ballots)).discard(key)
        if target:
            wanted.setdefault(target, set(target.ballots)).add(key)
    regroup(mixture, wanted)


def found(mixture: Mixture, seed: int) -> None:
    """Grows a new group from one ballot, out of those that are loose or would be better off in it.

    A young group predicts poorly, so at first it is given a start over the established ones.
    """
    trial = mixture.fit([seed], 30)
    for handicap, room in ((0.6, 3), (0.3, 8), (0, None)):
        margins = {}
        for key in trial.fits:
            home = mixture.home.get(key)
            start = handicap * max(mixture.surplus(key, home), 0) if home else handicap
            if not mixture.sheets[key].pinned and (margin := mixture.advantage(key, trial, home) + start) > 0:
                margins[key] = margin
        keys = set(sorted(margins, key=margins.__getitem__, reverse=True)[:room])
        keys |= {seed} if len(trial.ballots) == 1 else set()
        if not mixture.viable(keys):
            return
        if keys != trial.ballots:
            trial = mixture.fit(keys, 40)
    if _earnings(mixture, trial, mixture.home) > UPKEEP:
        donors = [mixture.home[key] for key in sorted(trial.ballots) if key in mixture.home]
        regroup(mixture, {donor: donor.ballots - trial.ballots for donor in donors})
        mixture.replace([], [mixture.canvass(trial)])


def dissolve(mixture: Mixture, group: Group) -> None:
    """Ends a group whose ballots would do nearly as well elsewhere."""
    if not any(mixture.sheets[key].pinned for key in group.ballots) and earnings(mixture, group) < UPKEEP - 1:
        mixture.replace([group], [])
        move(mixture, group.ballots)


def merge(mixture: Mixture, group: Group) -> None:
    """Joins a group with the one that predicts its ballots best, if they are one category."""

    def kinship(other: Group) -> float:
        small, large = sorted((group, other), key=lambda candidate: len(candidate.ballots))
        own, there = (sum(max(mixture.surplus(key, g), 0) for key in small.ballots) for g in (small, large))
        return there / max(own, 1)

    near = [
        other
        for other in mixture.groups
        if other is not group
        and not (other.anchor and group.anchor)
        and not (other.ballots.isdisjoint(group.fits) and group.ballots.isdisjoint(other.fits))
    ]
    for other in sorted(near, key=kinship, reverse=True)[:2]:
        if kinship(other) > 0.4:
            joint = mixture.fit(group.ballots | other.ballots, 0)
            if _gain_from_parting(mixture, joint, (group, other)) < UPKEEP:
                mixture.replace([group, other], [mixture.canvass(joint)])
                return


def split(mixture: Mixture, group: Group) -> None:
    """Halves a group along the axis on which its ballots differ most, if they are two categories."""
    keys = sorted(group.ballots)
    if len(keys) < 4:
        return
    pinned = np.array([mixture.sheets[key].pinned for key in keys])
    sides = _sides(mixture, group, keys)
    for slack in (5 + 0.5 * len(keys), 3, 0):
        sides[pinned] = 2 * sides[pinned].sum() > pinned.sum()
        halves = [[key for key, side in zip(keys, sides, strict=True) if side == which] for which in (True, False)]
        if not all(map(mixture.viable, halves)):
            return
        parts = [mixture.fit(half, 0) for half in halves]
        gain = _gain_from_parting(mixture, group, parts)
        if gain > UPKEEP + 1:
            mixture.replace([group], [mixture.canvass(part) for part in parts])
            return
        if gain < -slack or not slack:
            return
        for part in parts:
            mixture.audition(part, keys)
        better = np.array([mixture.score(key, parts[0]) > mixture.score(key, parts[1]) for key in keys])
        if (better == sides).all():
            return
        sides = better


def _sides(mixture: Mixture, group: Group, keys: Sequence[int]) -> Mask:
    """Cuts a group's ballots in two by which of its members they favour, with the leading eigenvector."""
    space, leanings, totals = mixture.library.space, [], []
    for key in keys:
        sheet = mixture.sheets[key]
        weights = group.category.membership(sheet.images, space) * np.where(sheet.marks == YES, 1, -PASS)
        weights /= np.sqrt(max(np.abs(weights).sum(), 1))
        leanings.append(weights.astype(np.float32) @ space.vectors(sheet.images))
        totals.append(weights.sum())
    members = group.category.images[group.category.log_odds > 0]
    centre = space.vectors(thinned(members, 512)).sum(axis=0) / max(min(len(members), 512), 1)
    offsets = np.array(leanings) - np.outer(totals, centre)
    likeness = offsets @ offsets.T
    np.fill_diagonal(likeness, 0)  # else the noisiest ballot would lead
    return np.linalg.eigh(likeness)[1][:, -1] > 0


def earnings(mixture: Mixture, group: Group) -> float:
    """How much worse its ballots would be explained without this group."""
    return _earnings(mixture, group, {key: mixture.favourite(key, but=group) for key in group.ballots})


def _earnings(mixture: Mixture, group: Group, rivals: Mapping[int, Group | None]) -> float:
    distinct = {mixture.sheets[key].fingerprint: key for key in sorted(group.ballots)}.values()
    return sum(max(mixture.advantage(key, group, rivals.get(key)) - RENT, -1) for key in distinct)


def _gain_from_parting(mixture: Mixture, whole: Group, parts: Sequence[Group]) -> float:
    """What two groups explain that their union does not, less the cost of saying which each ballot is in."""
    distinct = [{mixture.sheets[k].fingerprint: k for k in sorted(part.ballots)}.values() for part in parts]
    gain = sum(
        max(mixture.score(key, part), 0) - max(mixture.score(key, whole), 0)
        for part, keys in zip(parts, distinct, strict=True)
        for key in keys
        if key in part.fits
    )
    sizes = np.array([len(keys) for keys in distinct])
    return float(gain - ENT * sizes.sum() * entr(sizes / sizes.sum()).sum())
