"""Relations between categories, from their overlaps alone."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from search.space import NO_IDS, Ids


def incidence(sets: Sequence[Ids]) -> csr_array:
    """(sets, images in any of them): 1 where the set holds the image."""
    images, columns = np.unique(np.concatenate([NO_IDS, *sets]), return_inverse=True)
    starts = np.cumsum([0, *map(len, sets)])
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(sets), len(images)))


def overlaps(categories: Sequence[Ids]) -> NDArray[np.float64]:
    """(q, q): at [i, j], the share of category i that is also in category j."""
    held = incidence(categories)
    shared = (held @ held.T).toarray().astype(float)
    return shared / shared.diagonal().clip(1)[:, None]


def ancestry(shares: NDArray[np.float64], t1: float, t2: float) -> NDArray[np.int8]:
    """Equation 1 and Figure 2, from `overlaps`: 1 where i is j's ancestor, -1 where j is i's, else 0."""
    above = ((shares < t1) & (t2 < shares.T)).astype(np.int8)
    return above - above.T


def parent_links(edges: NDArray[np.int8]) -> list[tuple[int, int]]:
    """The transitive reduction of `ancestry`. With T1 < T2 an ancestor is larger, so there is no cycle."""
    return sorted(nx.transitive_reduction(nx.DiGraph([tuple(pair) for pair in np.argwhere(edges > 0).tolist()])).edges)


def heavily_overlap(one: Ids, other: Ids, t2: float) -> bool:
    """Figure 3's condition for a merge: more than T2 of each is in the other."""
    return bool(np.isin(one, other).sum() / max(len(one), len(other), 1) > t2)
