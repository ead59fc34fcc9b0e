"""Links categories by which holds which."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from search.space import NO_IDS, Ids
from taxonomy.consensus.default.styles import Reals

CONTAINED = 0.7  # the share of a child that its parent must hold
SMALLER = 0.9


def overlaps(first: Sequence[Ids], second: Sequence[Ids]) -> Reals:
    """How many images each of the first sets shares with each of the second."""
    sets = [*first, *second]
    images, columns = np.unique(np.concatenate([NO_IDS, *sets]), return_inverse=True)
    starts = np.cumsum([0, *map(len, sets)])
    table = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(sets), len(images)))
    return (table[: len(first)] @ table[len(first) :].T).toarray()


def links(members: Sequence[Ids]) -> list[tuple[int, int]]:
    """(parent, child) positions, transitively reduced. A parent is always the larger, so there is no cycle."""
    sizes = np.array([len(images) for images in members])
    holds = (overlaps(members, members) > CONTAINED * sizes) & (sizes < SMALLER * sizes[:, None])
    graph = nx.DiGraph((int(parent), int(child)) for parent, child in np.argwhere(holds))
    return sorted(nx.transitive_reduction(graph).edges)
