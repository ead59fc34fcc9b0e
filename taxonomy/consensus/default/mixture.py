"""The working state: ballots, the groups they are in, and how well each group predicts the ballots near it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from search.space import NO_IDS, Ids, Vectors, best, unit
from taxonomy.consensus.base import Ballot
from taxonomy.consensus.default.category import Category, Lesson
from taxonomy.consensus.default.library import Library
from taxonomy.consensus.default.people import People
from taxonomy.consensus.default.sheet import Fit, Sheet, fit_sheets, prepare
from taxonomy.consensus.default.styles import Reals
from taxonomy.consensus.default.tally import Tally

SIDE = 160
SHORTLIST = 80
# The log likelihood ratio against noise that joining takes, by the share of trusted searches that fit no group.
LOOSE_SHARES, JOIN = (0.1, 0.4), (0.5, 1.2)
JOIN_UNTRUSTED = 5.0
SPECIFICITY = 0.7
ROOM = 1024


@dataclass(eq=False)
class Group:
    """A change of ballots makes a new group."""

    ballots: frozenset[int]
    anchor: str | None
    category: Category
    direction: Vectors
    prevalence: float  # its share of the library
    shares: dict[int, float]  # of its ballots: see `Tally.shares`
    fits: dict[int, Fit] = field(default_factory=dict)  # for its own ballots, held out, and for others nearby


class Mixture:
    """With `alone`, one person's searches may confirm each other; otherwise only other people's do."""

    def __init__(self, library: Library, alone: bool) -> None:
        self.library, self.alone = library, alone
        self.sheets: dict[int, Sheet] = {}
        self.groups: list[Group] = []
        self.home: dict[int, Group] = {}
        self.examined_among: dict[int, frozenset[int]] = {}  # by ballot, its group when that last withstood every move
        self.people = People()
        self.join = JOIN[-1]
        self.loose, self.loose_share = 0, 0.0  # distinct trusted searches in no group
        self._rows: dict[int, int] = {}
        self._keys: list[int] = []
        self._directions = np.zeros((ROOM, len(library.mean)), np.float32)

    def put(self, ballot: Ballot) -> None:
        """Adds a ballot that is in no group."""
        sheet = self.sheets[ballot.id] = prepare(ballot, self.library)
        row = self._rows.setdefault(ballot.id, len(self._keys))
        self._keys[row : row + 1] = [ballot.id]
        if row == len(self._directions):
            self._directions = np.vstack([self._directions, np.zeros_like(self._directions)])
        self._directions[row] = sheet.direction * sheet.telling

    def forget(self, keys: Collection[int]) -> None:
        """Removes ballots. Their groups must be replaced next."""
        for key in keys:
            del self.sheets[key]
            self._directions[self._rows[key]] = 0
            self.home.pop(key, None)
            self.examined_among.pop(key, None)
            for group in self.groups:
                group.fits.pop(key, None)

    def replace(self, old: Iterable[Group], new: Iterable[Group]) -> None:
        for group in old:
            self.groups.remove(group)
            for key in group.ballots:
                self.home.pop(key, None)
        for group in new:
            self.groups.append(group)
            self.home.update(dict.fromkeys(group.ballots, group))

    def learn_people(self) -> None:
        fits = {key: group.fits[key] for key, group in self.home.items() if self._agrees(key, group)}
        self.people = People(self.sheets.values(), {k: self.people.style(self.sheets[k], fits[k]) for k in fits})
        telling = [sheet for sheet in self.sheets.values() if sheet.telling and self.people.trusts(sheet)]
        self.loose = len({sheet.fingerprint for sheet in telling if sheet.ballot.id not in self.home})
        self.loose_share = self.loose / max(len({sheet.fingerprint for sheet in telling}), 1)
        self.join = float(np.interp(self.loose_share, LOOSE_SHARES, JOIN))

    def tally(self, keys: Collection[int]) -> Tally:
        """Its sheets are in order of key."""
        fits = {key: self.home[key].fits.get(key) if key in self.home else None for key in sorted(keys)}
        return Tally([self.sheets[k] for k in fits], [self.people.worth(self.sheets[k], fits[k]) for k in fits])

    def anchor(self, key: int) -> str | None:
        return self.sheets[key].ballot.anchor

    def viable(self, keys: Collection[int]) -> bool:
        """Whether something other than a ballot's own word would hold these together."""
        sheets = [self.sheets[key] for key in keys if len(self.sheets[key].yes)]
        return any(sheet.pinned for sheet in sheets) or len({self._voice(sheet) for sheet in sheets}) > 1

    def fit(self, ballots: Collection[int], shortlist: int = SHORTLIST) -> Group:
        """A group, not yet in the mixture, with the fits of its ballots and of the `shortlist` nearest others."""
        keys = sorted(ballots)
        sheets = [self.sheets[key] for key in keys]
        tally = self.tally(keys)
        lesson, shares = Lesson(tally, self.library, SIDE), tally.shares()
        direction = unit(shares * np.sqrt([len(sheet.yes) for sheet in sheets]) @ [sheet.direction for sheet in sheets])
        probes, weights = self.library.probes(direction)
        prevalence = float(lesson.category.membership(probes, self.library.space) @ weights)
        anchor = next(filter(None, map(self.anchor, keys)), None)
        group = Group(
            frozenset(keys),
            anchor,
            lesson.category,
            direction,
            prevalence,
            dict(zip(keys, shares.tolist(), strict=True)),
        )
        voices = [self._voice(sheet) for sheet in sheets]
        if len(set(voices)) > 1:
            group.fits.update(zip(keys, fit_sheets(sheets, lesson.held_out(voices), prevalence), strict=True))
        return self.canvass(group, shortlist) if shortlist else group

    def canvass(self, group: Group, count: int = SHORTLIST) -> Group:
        likeness = self._directions[: len(self._keys)] @ group.direction
        near = (self._keys[row] for row in best(likeness, count + len(group.ballots)) if likeness[row] > 0)
        self.audition(group, near)
        return group

    def audition(self, group: Group, keys: Iterable[int]) -> None:
        """Fits outsiders to a group, unless their first few yes marks rule it out."""
        new = [key for key in keys if key not in group.fits and key not in group.ballots]
        liked = [self.sheets[key].yes[:10] for key in new]
        counts = np.array([len(images) for images in liked], int)
        held = np.bincount(np.repeat(np.arange(len(new)), counts), self._membership(group, liked), len(new))
        new = list(compress(new, held >= np.maximum(1, 0.25 * counts)))
        sheets = [self.sheets[key] for key in new]
        membership = self._membership(group, [sheet.images for sheet in sheets])
        group.fits.update(zip(new, fit_sheets(sheets, membership, group.prevalence), strict=True))

    def surplus(self, key: int, group: Group) -> float:
        """By how much a group explains a ballot better than noise does, beyond what joining asks."""
        if key not in group.fits:
            return -np.inf
        sheet = self.sheets[key]
        return self.people.gain(sheet, group.fits[key]) - (self.join if self.people.trusts(sheet) else JOIN_UNTRUSTED)

    def score(self, key: int, group: Group) -> float:
        """Compares groups for one ballot. Of two that explain its page equally well, the narrower wins."""
        return self.surplus(key, group) + SPECIFICITY * group.fits[key].enrichment if key in group.fits else -np.inf

    def advantage(self, key: int, group: Group, rival: Group | None) -> float:
        """How much better off a ballot is in `group` than in both `rival` and noise."""
        surplus = self.surplus(key, group)
        if rival is None or surplus < 0 or self.surplus(key, rival) < 0:
            return surplus
        return self.score(key, group) - self.score(key, rival)

    def favourite(self, key: int, but: Collection[Group] = ()) -> Group | None:
        """The group that suits a ballot best, if any beats noise."""
        suitable = (g for g in self.groups if key in g.fits and g not in but and self.surplus(key, g) > 0)
        return max(suitable, key=lambda group: self.score(key, group), default=None)

    def _agrees(self, key: int, home: Group) -> bool:
        """A pinned ballot is in its group whatever it says, so being there does not show that it agrees."""
        sheet = self.sheets[key]
        return key in home.fits and (not sheet.pinned or self.people.gain(sheet, home.fits[key]) > 0)

    def _voice(self, sheet: Sheet) -> int:
        return sheet.fingerprint if self.alone else sheet.ballot.user

    def _membership(self, group: Group, parts: Sequence[Ids]) -> Reals:
        return group.category.membership(np.concatenate([NO_IDS, *parts]), self.library.space)
