"""The model of one group of ballots: marks and looks combined into a probability of membership."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from search.descriptors.features import spread_over
from search.space import Ids, Space
from taxonomy.consensus.default.library import Library
from taxonomy.consensus.default.looks import Looks, Regression
from taxonomy.consensus.default.styles import Reals
from taxonomy.consensus.default.tally import Tally, look_up

STAND_IN_EVIDENCE = -0.7
FOLDS = 12


@dataclass(frozen=True, eq=False)
class Category:
    looks: Looks
    images: Ids  # those that were marked or studied, ascending
    log_odds: Reals  # of each: its looks, learnt without it, plus its marks

    def membership(self, images: Ids, space: Space) -> Reals:
        odds = look_up(self.images, self.log_odds, images, np.nan)
        unknown = np.isnan(odds)
        new, places = np.unique(images[unknown], return_inverse=True)
        odds[unknown] = self.looks.log_odds(new, space)[places]
        return expit(odds)


class Lesson:
    """Learns a category from a tally. `side` bounds the liked images that support its looks, and so the cost."""

    def __init__(self, tally: Tally, library: Library, side: int) -> None:
        self._tally = tally
        studied = np.append(
            spread_over(np.flatnonzero(tally.voted), 4 * side), spread_over(np.flatnonzero(~tally.voted), 12 * side)
        )
        stand_ins = library.stand_ins(tally.images, max(24, 2 * int(tally.voted.sum()) - len(tally.images)))
        images = np.append(tally.images, stand_ins)
        evidence = np.append(tally.evidence, np.full(len(stand_ins), STAND_IN_EVIDENCE))
        strength = np.append(tally.strength, -evidence[len(tally.images) :])
        studied = np.append(studied, np.arange(len(tally.images), len(images)))

        self._regression = Regression(images[studied], evidence[studied], strength[studied], library, side)
        self._support = studied[self._regression.rows]
        looks, rest = self._regression.looks, np.setdiff1d(np.arange(len(images)), studied)
        odds = np.empty(len(images))
        odds[studied], odds[rest] = self._regression.left_out, looks.log_odds(images[rest], library.space)
        self._prior = odds[: len(tally.images)].copy()
        odds[: len(tally.images)] += tally.evidence
        order = np.argsort(images)
        self.category = Category(looks, images[order], odds[order])
        self.predicts = self._regression.predicts and looks.slope > 0

    def held_out(self, voices: Sequence[int]) -> Reals:
        """For each mark, its image's membership as it would be without the sheets that have the same voice."""
        tally = self._tally
        fold_of = (np.unique(voices, return_inverse=True)[1] % FOLDS)[tally.sheet_of]
        membership = np.empty(len(tally.places))
        for fold in np.unique(fold_of):
            own = fold_of == fold
            evidence, strength = tally.of(~own)
            touched = np.zeros(len(self.category.images), bool)
            touched[tally.places[own]] = True
            rows = np.flatnonzero(touched[self._support])
            odds, places = self._prior.copy(), self._support[rows]
            odds[places] = self._regression.without(rows, evidence[places], strength[places])
            membership[own] = expit((odds + evidence)[tally.places[own]])
        return membership
