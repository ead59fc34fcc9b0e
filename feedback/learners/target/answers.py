"""The chance of a page's marks, for each image that might be the target."""

import numpy as np

from feedback.learners.base import Evidence, Turn
from feedback.votes import NO, SEEN, YES, Votes
from search.space import Vectors

SHARPNESS = 7.5  # log odds of being preferred, for each unit of likeness
NO_SHARPNESS = 4.8  # people tell the closest image more surely than the farthest
FREE_CHOICES = 3  # more marks of one kind on a page are not independent, and count as their square root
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
    likeness = likeness - FAIR_LIKENESS
    yes, no, seen = votes == YES, votes == NO, votes == SEEN
    total = _chosen(SHARPNESS * likeness[yes], SHARPNESS * likeness[no | seen])
    if seen.any() or not yes.any():
        total += _chosen(-NO_SHARPNESS * likeness[no], -NO_SHARPNESS * likeness[seen])
    return total


def _chosen(picked: Vectors, others: Vectors) -> Vectors:
    """The log chance that `picked` were chosen first, in any order, by Efron's approximation for ties."""
    count, rivals = max(len(picked), 1), np.exp(others).sum(axis=0) if len(others) else 1
    left = np.arange(1, len(picked) + 1, dtype=np.float32)[:, None]
    logs = picked + np.log(left / (rivals + left / count * np.exp(picked).sum(axis=0)))
    return np.asarray(logs.sum(axis=0) * min(1, FREE_CHOICES / count) ** 0.5, np.float32)
