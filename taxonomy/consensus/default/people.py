"""What is learnt about each person: how they mark, and how far they can be trusted."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from taxonomy.consensus.default.sheet import Fit, Sheet
from taxonomy.consensus.default.styles import PRIOR, Reals, worth

TRUSTED = 0.5
MANY = 8  # yes marks: with fewer, a ballot that fits nothing is a brief or was abandoned
SCATTERED = 0.72  # coherence
# The worth of a coherent ballot that fits nothing, against one that agrees. A rebuild starts with no agreement at
# all, and would otherwise judge everybody by their worst searches.
PLAUSIBLE = 0.5


class People:
    """`styles` gives the probabilities of each style for the ballots that belong to a category."""

    def __init__(self, sheets: Iterable[Sheet] = (), styles: Mapping[int, Reals] | None = None) -> None:
        styles = styles or {}
        agreed: dict[int, dict[int, Reals]] = defaultdict(dict)
        scattered: dict[int, set[int]] = defaultdict(set)
        coherent: dict[int, set[int]] = defaultdict(set)
        users = set()
        for sheet in sheets:
            user = sheet.ballot.user
            users.add(user)
            if sheet.ballot.id in styles:
                agreed[user][sheet.fingerprint] = styles[sheet.ballot.id]
            elif len(sheet.yes) >= MANY and not sheet.ballot.saved:
                (scattered if sheet.coherence < SCATTERED else coherent)[user].add(sheet.fingerprint)
        counts = {user: np.sum(list(own.values()), axis=0) for user, own in agreed.items()}
        crowd = 3 * PRIOR + sum(own / max(1, own.sum() / 10) for own in counts.values())
        self._crowd = 0.95 * crowd / crowd.sum() + 0.05 * PRIOR
        self._habits = {user: (own + 4 * self._crowd) / (own.sum() + 4) for user, own in counts.items()}
        self.trust = {
            user: _trust(len(agreed[user]) + PLAUSIBLE * len(coherent[user]), len(scattered[user])) for user in users
        }

    def gain(self, sheet: Sheet, fit: Fit) -> float:
        """The log likelihood ratio of a category against noise, whichever style this person used."""
        return fit.top + math.log(fit.by_style.dot(self._habits.get(sheet.ballot.user, self._crowd)))

    def style(self, sheet: Sheet, fit: Fit | None) -> Reals:
        habit = self._habits.get(sheet.ballot.user, self._crowd)
        if fit is None:
            return habit
        weights = habit * fit.by_style_shown
        return weights / weights.sum()

    def worth(self, sheet: Sheet, fit: Fit | None) -> Reals:
        """Of this sheet's yes, no and seen."""
        credit = 1 if sheet.ballot.saved else min(1, self.trust.get(sheet.ballot.user, 1) / TRUSTED)
        return credit * worth(sheet.chances, self.style(sheet, fit))

    def trusts(self, sheet: Sheet) -> bool:
        return self.trust.get(sheet.ballot.user, 1) >= TRUSTED


def _trust(agreed: float, scattered: int) -> float:
    return (agreed + 1.5) / (agreed + scattered + 2)
