"""The model of one group of ballots: marks and looks combined into a probability of membership."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from search.space import Ids, Space, best
from taxonomy.consensus.default.looks import Regression, thinned
from taxonomy.consensus.default.styles import Reals
from taxonomy.consensus.default.tally import Tally, look_up

BACKGROUND = 128
STAND = 24
UNMARKED_EVIDENCE = -0.7  # of a random image that stands in for a missing no


@dataclass(frozen=True, eq=False)
class Library:
    space: Space
    background: Ids  # a random sample
    spread: float  # one less the mean cosine between its images

    @classmethod
    def of(cls, space: Space) -> "Library":
        background = space.sample(BACKGROUND, np.random.default_rng(0))
        vectors = space.vectors(background)
        spread = 1 - float((vectors @ vectors.T).mean()) if len(vectors) else 0.0
        return cls(space, background, max(spread, 0.05))


class Category:
    """Looks are learnt from at most `side` liked images and as many others, those hardest to tell from them first."""

    def __init__(self, tally: Tally, library: Library, side: int) -> None:
        self.tally = tally
        space = library.space
        stand_ins = library.background[~np.isin(library.background, tally.images)]
        stand_ins = stand_ins[: max(STAND, 2 * int((tally.evidence > 0).sum()) - len(tally.images))]
        filler = np.full(len(stand_ins), UNMARKED_EVIDENCE)
        self._studied = np.append(
            thinned(np.flatnonzero(tally.voted), 4 * side), thinned(np.flatnonzero(~tally.voted), 12 * side)
        )
        images = np.append(tally.images[self._studied], stand_ins)
        self._regression = Regression(
            space.vectors(images),
            np.append(tally.evidence[self._studied], filler),
            np.append(tally.strength[self._studied], -filler),
            library.spread,
            side,
        )
        self._rows = np.append(self._studied, np.full(len(stand_ins), len(tally.images)))[self._regression.rows]
        self.support = images[self._regression.rows]
        self.looks = self._regression.looks
        order = np.argsort(images)
        self._known, self._known_odds = images[order], self._regression.left_out[order]
        self.prevalence = float(self.membership(library.background, space).mean())

    def prior(self, images: Ids, space: Space) -> Reals:
        """Log odds from looks, to which an image's own marks have not contributed."""
        odds = look_up(self._known, self._known_odds, images, np.nan)
        new, places = np.unique(images[np.isnan(odds)], return_inverse=True)
        if len(new):
            odds[np.isnan(odds)] = self.looks.log_odds(space.vectors(new))[places]
        return odds

    def membership(self, images: Ids, space: Space) -> Reals:
        return expit(self.prior(images, space) + look_up(self.tally.images, self.tally.evidence, images))

    def held_out(self, voices: Sequence[int], space: Space) -> list[Reals]:
        """For each sheet, its images' membership as the sheets with other voices have it."""
        tally, prior = self.tally, self.prior(self.tally.images, space)
        voice_of = np.array(voices)[tally.sheet_of]
        membership = np.empty(len(tally.places))
        for voice in set(voices):
            own = voice_of == voice
            evidence, strength = tally.of(~own)
            rows = np.flatnonzero(np.isin(self._rows, tally.places[own], kind="table"))
            odds, places = prior.copy(), self._rows[rows]
            if len(rows):
                odds[places] = self._regression.without(rows, evidence[places], strength[places])
            membership[own] = expit((odds + evidence)[tally.places[own]])
        return np.split(membership, np.cumsum(np.bincount(tally.sheet_of, minlength=len(voices)))[:-1])
