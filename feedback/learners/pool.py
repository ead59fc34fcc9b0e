"""The bounded set of images that a page is chosen from."""

import numpy as np

from search.space import Ids, Space, Vectors


def first_of_each(ids: Ids) -> Ids:
    """Drops repeats and keeps the order."""
    return ids[np.sort(np.unique(ids, return_index=True)[1])]


def nearby(space: Space, queries: Vectors, spent: Ids, count: int) -> Ids:
    """Up to `count` unspent images near any of the (q, d) queries, which take turns. One scan."""
    ranked = first_of_each(space.nearest(queries, count + len(spent)).T.ravel())
    return ranked[~np.isin(ranked, spent)][:count]


def at_random(space: Space, spent: Ids, count: int, rng: np.random.Generator) -> Ids:
    """Up to `count` unspent images."""
    drawn = space.sample(count + len(spent), rng)
    return drawn[~np.isin(drawn, spent)][:count]
