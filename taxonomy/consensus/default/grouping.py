"""Sorts ballots into groups, each ballot to the group that best predicts its marks without their help."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from search.space import Vectors, best, unit
from taxonomy.consensus.default.category import Category, Library
from taxonomy.consensus.default.people import People
from taxonomy.consensus.default.sheet import Sheet
from taxonomy.consensus.default.styles import Reals
from taxonomy.consensus.default.tally import Tally

SIDE = 160
SHORTLIST = 80
JOIN = 0.5
BIRTH = 3.0
MERGE = 2.0
STICK = 0.3


@dataclass(eq=False)
class Group:
    ballots: frozenset[int]
    category: Category
    direction: Vectors
    anchor: str | None
    fits: dict[int, Reals] = field(default_factory=dict)  # ballot -> held-out log ratios by style


class Grouping:
    def __init__(self, library: Library, alone: bool) -> None:
        self.library, self.alone = library, alone
        self.sheets: dict[int, Sheet] = {}
        self.groups: list[Group] = []
        self.home: dict[int, Group] = {}
        self.people = People()
        self.tried: set[object] = set()

    def index(self) -> None:
        self.ids = np.array([key for key, sheet in self.sheets.items() if len(sheet.yes) >= 2], np.int64)
        self.directions = np.array([self.sheets[key].direction for key in self.ids], np.float32).reshape(
            len(self.ids), len(self.library.space.mean)
        )

    def voice(self, key: int) -> int:
        return key if self.alone else self.sheets[key].ballot.user

    def tally(self, keys: Iterable[int]) -> Tally:
        keys = list(keys)
        return Tally([self.sheets[k] for k in keys], [self.people.worth(self.sheets[k], self.fit_of(k)) for k in keys])

    def fit_of(self, key: int) -> Reals | None:
        return self.home[key].fits.get(key) if key in self.home else None

    def fit(self, ballots: Collection[int], shortlist: int = SHORTLIST) -> Group:
        keys = sorted(ballots)
        sheets = [self.sheets[key] for key in keys]
        category = Category(self.tally(keys), self.library, SIDE)
        anchor = next((s.ballot.anchor for s in sheets if s.ballot.anchor), None)
        group = Group(frozenset(keys), category, unit(np.sum([s.direction for s in sheets], axis=0)), anchor)
        voices = [self.voice(key) for key in keys]
        if len(set(voices)) > 1:
            for key, sheet, held in zip(keys, sheets, category.held_out(voices, self.library.space), strict=True):
                group.fits[key] = sheet.log_ratios(held, category.prevalence)
        if shortlist:
            self.canvass(group, shortlist)
        return group

    def canvass(self, group: Group, count: int = SHORTLIST) -> None:
        near = self.ids[best(self.directions @ group.direction, count + len(group.ballots))].tolist()
        self.score(group, [key for key in near if key not in group.ballots])

    def score(self, group: Group, keys: list[int]) -> None:
        category, space = group.category, self.library.space

        def memberships(parts):
            if not parts:
                return []
            return np.split(category.membership(np.concatenate(parts), space), np.cumsum([len(p) for p in parts])[:-1])

        liked = memberships([self.sheets[key].yes[:12] for key in keys])
        keys = [key for key, held in zip(keys, liked, strict=True) if held.sum() >= max(1, 0.25 * len(held))]
        for key, held in zip(keys, memberships([self.sheets[key].images for key in keys]), strict=True):
            group.fits[key] = self.sheets[key].log_ratios(held, category.prevalence)

    def gain(self, key: int, group: Group | None) -> float:
        if group is None or key not in group.fits:
            return -np.inf
        return self.people.gain(self.sheets[key], group.fits[key])

    def bar(self, key: int) -> float:
        return JOIN if self.people.trusts(self.sheets[key]) else JOIN + 4

    def standing(self, key: int) -> float:
        if self.sheets[key].ballot.anchor:
            return np.inf
        return max(self.gain(key, self.home.get(key)), self.bar(key))

    def viable(self, keys: Collection[int]) -> bool:
        return any(self.sheets[key].ballot.anchor for key in keys) or len({self.voice(key) for key in keys}) > 1

    def install(self, group: Group) -> None:
        self.groups.append(group)
        self.home.update(dict.fromkeys(group.ballots, group))

    def drop(self, group: Group) -> None:
        self.groups.remove(group)
        for key in group.ballots:
            if self.home.get(key) is group:
                del self.home[key]

    def regroup(self, wanted: dict[Group, set[int]]) -> list[Group]:
        fresh = [self.fit(keys) for keys in wanted.values() if self.viable(keys)]
        for group in wanted:
            self.drop(group)
        for group in fresh:
            self.install(group)
        return fresh

    def move(self, keys: Iterable[int]) -> list[Group]:
        wanted: dict[Group, set[int]] = {}
        for key in sorted(keys):
            if key not in self.sheets or self.sheets[key].ballot.anchor:
                continue
            home, target, top = self.home.get(key), None, self.bar(key)
            for group in self.groups:
                if key in group.fits and (gain := self.gain(key, group) + STICK * (group is home)) > top:
                    target, top = group, gain
            if target is not home:
                if home:
                    wanted.setdefault(home, set(home.ballots)).discard(key)
                if target:
                    wanted.setdefault(target, set(target.ballots)).add(key)
        return self.regroup(wanted)

    def found(self, seed: int) -> Group | None:
        trial = self.fit([seed], 30)
        for discount, room in ((0.4, 3), (0.7, 8), (1, 99)):
            margins = {key: self.gain(key, trial) - discount * self.standing(key) for key in trial.fits}
            keys = sorted((key for key in margins if margins[key] > 0), key=lambda key: -margins[key])[:room]
            keys = {*keys, seed} if len(trial.ballots) == 1 else set(keys)
            if not self.viable(keys):
                return None
            if keys != trial.ballots:
                trial = self.fit(keys, 40)
        if sum(self.gain(key, trial) - self.standing(key) for key in trial.ballots) < BIRTH:
            return None
        donors = {self.home[key]: None for key in trial.ballots if key in self.home}
        self.canvass(trial)
        self.regroup({donor: set(donor.ballots - trial.ballots) for donor in donors})
        self.install(trial)
        return trial

    def merge(self, group: Group) -> Group | None:
        def loss(other: Group) -> float:
            small, large = sorted((group, other), key=lambda g: len(g.ballots))
            own = sum(max(self.gain(k, small), 0) for k in small.ballots)
            return 1 - sum(max(self.gain(k, large), 0) for k in small.ballots) / max(own, 1e-3)

        others = [
            o
            for o in self.groups
            if o is not group
            and not (o.anchor and group.anchor)
            and not (o.ballots.isdisjoint(group.fits) and group.ballots.isdisjoint(o.fits))
        ]
        for other in sorted(others, key=loss)[:2]:
            pair = frozenset((group.ballots, other.ballots))
            if loss(other) > 0.7 or pair in self.tried:
                continue
            self.tried.add(pair)
            joint = self.fit(group.ballots | other.ballots, 0)
            change = sum(
                max(self.gain(k, joint), 0) - max(self.gain(k, g), 0) for g in (group, other) for k in g.ballots
            )
            a, b = len(group.ballots), len(other.ballots)
            if change + MERGE - a * np.log(a / (a + b)) - b * np.log(b / (a + b)) > 0:
                self.canvass(joint)
                self.drop(group)
                self.drop(other)
                self.install(joint)
                return joint
        return None

    def learn(self) -> None:
        styles = {k: self.people.style(self.sheets[k], g.fits[k]) for k, g in self.home.items() if k in g.fits}
        self.people = People(self.sheets.values(), styles)

    def settle(self, rounds: int) -> None:
        for _ in range(rounds):
            self.learn()
            self.move(self.sheets)
            for group in list(self.groups):
                while group in self.groups:
                    group = self.merge(group)

    def build(self) -> None:
        self.index()
        self.learn()
        anchored: dict[str, list[int]] = {}
        for key, sheet in self.sheets.items():
            if sheet.ballot.anchor and len(sheet.images):
                anchored.setdefault(sheet.ballot.anchor, []).append(key)
        for keys in anchored.values():
            self.install(self.fit(keys))
        seeds = sorted(
            (k for k, s in self.sheets.items() if len(s.yes) >= 3 and not s.ballot.anchor),
            key=lambda k: -self.sheets[k].tightness,
        )
        for sweep in range(2):
            for key in seeds:
                if (
                    key not in self.home
                    and self.people.trusts(self.sheets[key])
                    and all(self.gain(key, g) < self.bar(key) + 2 for g in self.groups)
                ):
                    self.found(key)
            self.settle(2)
            for group in list(self.groups):
                for key in sorted(
                    (k for k in group.ballots if len(self.sheets[k].yes) >= 3 and not self.sheets[k].ballot.anchor),
                    key=lambda k: self.gain(k, group) / len(self.sheets[k].yes),
                )[:2]:
                    self.found(key)
            self.settle(2)
