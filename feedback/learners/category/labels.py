"""A search's marks as a bounded set of noisy labels."""

from dataclasses import dataclass

import numpy as np

from feedback.learners.base import Evidence
from feedback.learners.ranking import marked
from feedback.votes import NO, SEEN, YES
from search.space import NO_IDS, Ids, Vectors

MOST = 100  # labels of each kind
MISS = -0.1  # the value of a no. A match is 1 and an image about which nothing is known is 0.
EXAMPLE_NOISE, MARK_NOISE, SEEN_NOISE = 0.5, 1.0, 4.0  # variances


@dataclass(frozen=True)
class Labels:
    ids: Ids
    values: Vectors
    noise: Vectors

    @classmethod
    def of(cls, evidence: Evidence) -> "Labels":
        """Unsure says nothing. Seen is a weak no, but only beside a yes: that person was picking matches."""
        passed_over = [turn.shown[turn.votes == SEEN] for turn in evidence.turns if (turn.votes == YES).any()]
        noes = _thinned(marked(evidence, NO), MOST)
        kinds = (
            (_thinned(evidence.examples, MOST // 2), 1.0, EXAMPLE_NOISE),
            (_thinned(marked(evidence, YES), MOST), 1.0, MARK_NOISE),
            (noes, MISS, MARK_NOISE),
            (_thinned(np.concatenate([NO_IDS, *passed_over]), MOST - len(noes) // 2), MISS, SEEN_NOISE),
        )
        ids, numbers = [kind[0] for kind in kinds], np.array([kind[1:] for kind in kinds], np.float32)
        return cls(np.concatenate(ids), *np.repeat(numbers.T, [len(each) for each in ids], axis=1))

    @property
    def matches(self) -> Ids:
        return self.ids[self.values > 0]


def _thinned(ids: Ids, count: int) -> Ids:
    """The latest half of `count`, which lie where the search now is, and an even spread of the earlier ones."""
    if len(ids) <= count:
        return ids
    latest = len(ids) - count // 2
    return np.concatenate([ids[np.linspace(0, latest - 1, count - count // 2).astype(int)], ids[latest:]])
