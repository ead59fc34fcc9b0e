"""Files a labelled pool, and the images that come after it, without fitting anything again."""

from dataclasses import replace

import numpy as np

from search.space import NO_IDS, Ids, Space
from taxonomy.consensus.one_of.filing import Filed, Filing, admit, filing_of, nothing_filed
from taxonomy.consensus.one_of.fitting import NOWHERE
from taxonomy.consensus.one_of.pool import Labelling

# A best guess that is more likely wrong than right is no member of a category.
LIKELY = 0.5


class Filer:
    """It lets go of the pool's features, which take 2 kB an image."""

    def __init__(self, found: Labelling) -> None:
        self.settled = found.pool.ids[found.answered > 0]
        label = np.where((found.answered > 0) | (found.confidence > LIKELY), found.label, NOWHERE)
        self._pool, self._later = Filed(found.pool.ids, label, found.confidence), Filed(NO_IDS, NO_IDS, found.right[:0])
        self._fit = (found.pool.looks, found.fitted) if found.fitted else None
        self._answers, self._label_count, self._models = found.answers, found.label_count, found.models

    def filing(self, newcomers: Ids, space: Space) -> Filing:
        """`newcomers` are outside the pool. Each goes through the reject filter once."""
        if not self._fit:
            return nothing_filed(self._label_count)
        looks, fitted = self._fit = replace(self._fit[0], space=space), self._fit[1]
        old, kept = self._later, np.isin(self._later.ids, newcomers)
        new = admit(np.setdiff1d(newcomers, old.ids), looks, self._answers, fitted, self._models)
        self._later = Filed(*(np.concatenate([part[kept], vars(new)[name]]) for name, part in vars(old).items()))
        return filing_of([self._pool, self._later], self._answers, fitted, self._label_count)
