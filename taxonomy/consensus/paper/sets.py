"""Positive sets, the vote among them, and the reject filter. A set is an ascending array of image ids."""

from collections.abc import Sequence

import numpy as np

from feedback.votes import UNSURE, YES
from search.space import NO_IDS, Ids, Space, Vectors, chunks
from taxonomy.consensus.base import Ballot


def expand(positives: Ids, shown: int, space: Space) -> Ids:
    """Section 2: each positive of a sample of m stands for its N/m nearest images, itself among them. One scan."""
    if not len(positives):
        return NO_IDS
    ratio = max(1, round(len(space.ids) / shown))
    return np.union1d(positives, space.nearest(space.vectors(positives), ratio))


def positive_set(ballot: Ballot, space: Space) -> Ids:
    return expand(ballot.images[ballot.votes == YES], int((ballot.votes != UNSURE).sum()), space)


def majority_vote(sets: Sequence[Ids]) -> tuple[Ids, Vectors]:
    """Section 2: the images that more than half of the sets hold, and the share that holds each."""
    images, counts = np.unique(np.concatenate([NO_IDS, *sets]), return_counts=True)
    elected = 2 * counts > len(sets)
    return images[elected], (counts[elected] / max(len(sets), 1)).astype(np.float32)


def reject_filter(members: Ids, newcomers: Ids, space: Space) -> Ids:
    """Section 2.2: the newcomers within one standard deviation of the members' centre.

    The deviation is read as the root-mean-square distance from the centre.
    """
    if not len(members) or not len(newcomers):
        return NO_IDS
    centre = sum(space.vectors(chunk).sum(axis=0, dtype=float) for chunk in chunks(members)) / len(members)

    def squared_distances(ids: Ids) -> Vectors:
        return np.concatenate([((space.vectors(chunk) - centre) ** 2).sum(axis=1) for chunk in chunks(ids)])

    return newcomers[squared_distances(newcomers) < squared_distances(members).mean()]
