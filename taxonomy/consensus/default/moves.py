"""The steps that improve a mixture. Each is judged by held-out log likelihood, in nats."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from scipy.special import gammaln

from feedback.votes import YES
from search.descriptors.features import spread_over
from search.space import Mask
from taxonomy.consensus.default.mixture import Group, Mixture

UPKEEP = 5.0  # what one more group must earn
INERTIA = 0.3  # keeps a ballot from hopping between equals
# Groups pick the ballots that suit them, which flatters each by about this much: if loose, and if another's.
RENT_FROM_NOISE, RENT_FROM_RIVAL = 1.5, 1.0
LUCK = 2.2
LUCK_IN_PARTING = 0.6  # less, as parting already pays for saying which ballot goes where
KIN = 0.4  # the share of a group's gain that another must match to be tried for a merger
ALIKE = 0.6  # or the cosine of their directions, since two halves of a category do not predict each other
PASSED_OVER = 0.3  # against 1 for a yes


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


def found(mixture: Mixture, seed: int) -> frozenset[int]:
    """Grows a new group from one ballot, out of those that are loose or would be better off in it.

    A young group predicts poorly, so at first it is given a start over the established ones. Returns the ballots
    that were tried together, whether or not they now are a group.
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
            return trial.ballots
        if keys != trial.ballots:
            trial = mixture.fit(keys, 40)
    if _earnings(mixture, trial, mixture.home) > UPKEEP:
        donors = [mixture.home[key] for key in sorted(trial.ballots) if key in mixture.home]
        regroup(mixture, {donor: donor.ballots - trial.ballots for donor in donors})
        mixture.replace([], [mixture.canvass(trial)])
    return trial.ballots


def dissolve(mixture: Mixture, group: Group) -> None:
    """Ends a group whose ballots would do nearly as well elsewhere."""
    if not any(mixture.sheets[key].pinned for key in group.ballots) and earnings(mixture, group) < UPKEEP - 1 + _luck(
        mixture, group
    ):
        mixture.replace([group], [])
        move(mixture, group.ballots)


def merge(mixture: Mixture, group: Group) -> None:
    """Joins a group with the one that predicts its ballots best or looks most like it, if they are one category."""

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
    kin = [other for other in sorted(near, key=kinship, reverse=True)[:2] if kinship(other) > KIN]
    closest = sorted(near, key=lambda other: -other.direction @ group.direction)[:1]
    for other in dict.fromkeys(kin + [other for other in closest if other.direction @ group.direction > ALIKE]):
        joint = mixture.fit(group.ballots | other.ballots, 0)
        luck = min(_luck(mixture, group), _luck(mixture, other))
        if _gain_from_parting(mixture, joint, (group, other)) < UPKEEP + LUCK_IN_PARTING * luck:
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
        if gain > UPKEEP + 1 + LUCK_IN_PARTING * _luck(mixture, group):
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
        weights = group.category.membership(sheet.images, space) * np.where(sheet.marks == YES, 1, -PASSED_OVER)
        weights /= np.sqrt(max(np.abs(weights).sum(), 1))
        leanings.append(weights.astype(np.float32) @ space.vectors(sheet.images))
        totals.append(weights.sum())
    members = group.category.images[group.category.log_odds > 0]
    centre = space.vectors(spread_over(members, 512)).sum(axis=0) / max(min(len(members), 512), 1)
    offsets = np.array(leanings) - np.outer(totals, centre)
    likeness = offsets @ offsets.T
    np.fill_diagonal(likeness, 0)  # else the noisiest ballot would lead
    return np.linalg.eigh(likeness)[1][:, -1] > 0


def earnings(mixture: Mixture, group: Group, ignored: Collection[Group] = ()) -> float:
    """How much worse its ballots would be explained by the other groups, the `ignored` ones aside."""
    but = {group, *ignored}
    return _earnings(mixture, group, {key: mixture.favourite(key, but) for key in group.ballots})


def _earnings(mixture: Mixture, group: Group, rivals: Mapping[int, Group | None]) -> float:
    total = 0.0
    for key, share in group.shares.items():
        rival = rivals.get(key)
        rent = RENT_FROM_RIVAL if rival and mixture.surplus(key, rival) > 0 else RENT_FROM_NOISE - mixture.join
        total += share * max(mixture.advantage(key, group, rival) - rent, -1)
    return total


def _luck(mixture: Mixture, group: Group) -> float:
    """What a group could earn by chance, from having the pick of the loose ballots around it."""
    loose = (mixture.sheets[key] for key in group.fits if key not in group.ballots and key not in mixture.home)
    return LUCK * float(np.log1p(len({sheet.fingerprint for sheet in loose if mixture.people.trusts(sheet)})))


def _gain_from_parting(mixture: Mixture, whole: Group, parts: Sequence[Group]) -> float:
    """What two groups explain that their union does not, less the cost of saying which each ballot is in."""
    gain = sum(
        share * (max(mixture.score(key, part), 0) - max(mixture.score(key, whole), 0))
        for part in parts
        for key, share in part.shares.items()
        if key in part.fits
    )
    sizes = np.array([sum(part.shares.values()) for part in parts])
    return float(gain - gammaln(sizes.sum() + 1) + gammaln(sizes + 1).sum())
