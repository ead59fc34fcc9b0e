"""The chance of a page's marks, for each image that might be the target."""

import numpy as np
from scipy.special import log_expit

from feedback.learners.base import Evidence, Turn
from feedback.votes import NO, SEEN, YES, Votes
from search.space import Vectors

SHARPNESS = 7.0  # log odds of being preferred, for each unit of likeness
NO_WEIGHT = 0.6  # people tell the closest image more surely than the farthest
FAIR_LIKENESS = 0.3  # what an image is compared with when the whole page got the same mark
MOST_SHOWN = 400


def telling_turns(evidence: Evidence) -> list[Turn]:
    """The pages that hold a yes or a no, latest first, until they come to `MOST_SHOWN` images."""
    turns = [turn for turn in reversed(evidence.turns) if np.isin(turn.votes, (YES, NO)).any()]
    return turns[: np.searchsorted(np.cumsum([len(turn.shown) for turn in turns]), MOST_SHOWN) + 1]


def log_likelihood(likeness: Vectors, votes: Votes) -> Vectors:
    """(n,) from the (shown, n) likeness of a page to each possible target, by Luce's choice rule.

    Each yes was chosen as closer than all the images without one, and each no as farther than all that were left
    alone. Unsure takes no part.
    """
    appeal, fair = SHARPNESS * likeness, SHARPNESS * FAIR_LIKENESS
    yes, no, seen = votes == YES, votes == NO, votes == SEEN
    total = _chosen(appeal[yes], appeal[no | seen], fair)
    if seen.any() or not yes.any():
        total += NO_WEIGHT * _chosen(-appeal[no], -appeal[seen], -fair)
    return total


def _chosen(picked: Vectors, others: Vectors, fair: float) -> Vectors:
    """One person's choices on one page are not independent, so k of them count as √k."""
    rival = np.log(np.exp(others).sum(axis=0)) if len(others) else fair
    return log_expit(picked - rival).sum(axis=0) / max(len(picked), 1) ** 0.5
