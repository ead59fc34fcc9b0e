"""Adds up a group's marks, image by image."""

from collections.abc import Sequence

import numpy as np

from feedback.votes import YES
from search.space import Ids, Mask
from taxonomy.consensus.default.sheet import Sheet
from taxonomy.consensus.default.styles import Reals


class Tally:
    """`worths` holds the log likelihood ratios of a yes, a no and a seen for each sheet."""

    def __init__(self, sheets: Sequence[Sheet], worths: Sequence[Reals]) -> None:
        self.images, self.places = np.unique(np.concatenate([sheet.images for sheet in sheets]), return_inverse=True)
        self.sheet_of = np.repeat(np.arange(len(sheets)), [len(sheet.images) for sheet in sheets])
        self._count = len(sheets)
        self.marks = np.concatenate([sheet.marks for sheet in sheets])
        self._ratios = np.concatenate([w[s.marks] * s.weights for s, w in zip(sheets, worths, strict=True)])
        users = np.unique([sheet.ballot.user for sheet in sheets], return_inverse=True)[1]
        self._opinions = np.unique(users[self.sheet_of] * len(self.images) + self.places, return_inverse=True)[1]
        self.evidence, self.strength = self.of(np.ones(len(self.places), bool))
        self.voted: Mask = np.bincount(self.places, self.marks == YES, len(self.images)) > 0

    def shares(self) -> Reals:
        """How much of a search each sheet is. Those of one person that say yes to the same images make one in all."""
        is_yes, count = self.marks == YES, self._count
        opinions, sheet_of = self._opinions[is_yes], self.sheet_of[is_yes]
        fresh = np.bincount(sheet_of, 1 / np.bincount(opinions)[opinions], count)
        return fresh / np.bincount(sheet_of, minlength=count).clip(1)

    def of(self, chosen: Mask) -> tuple[Reals, Reals]:
        """Each image's summed and summed absolute log likelihood ratio. One person's marks on it are averaged."""
        opinions = self._opinions[chosen]
        shares = self._ratios[chosen] / np.bincount(opinions)[opinions]
        places = self.places[chosen]
        evidence, strength = (np.bincount(places, part, len(self.images)) for part in (shares, np.abs(shares)))
        return evidence.astype(float), strength.astype(float)


def look_up(keys: Ids, values: Reals, wanted: Ids, missing: float = 0.0) -> Reals:
    """The values of `wanted` among ascending `keys`."""
    if not len(keys):
        return np.full(len(wanted), missing)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], missing)
