"""Made-up libraries whose groups show in the embedding and in every descriptor."""

import numpy as np

from feedback.learners.base import Turn
from feedback.learners.memory import context_in_memory
from search.descriptors import DESCRIPTORS
from search.space import unit


def grouped_library(count, groups=10, noise=0.5, ids=None):
    """Row i is in group i % groups."""
    rng = np.random.default_rng(0)

    def rows(length):
        centres = rng.normal(size=(groups, length))
        return (centres[np.arange(count) % groups] + rng.normal(0, noise, (count, length))).astype(np.float32)

    descriptors = {name: np.exp(rows(entry.length) / 2) / entry.length for name, entry in DESCRIPTORS.items()}
    return context_in_memory(unit(rows(24)), descriptors, ids=ids)


def turn(shown, votes):
    return Turn(np.array(shown, np.int64), np.array(votes, np.int8))
