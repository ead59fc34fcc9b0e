"""Chooses the page that splits the posterior best while most likely holding the target."""

import numpy as np
from numpy.typing import NDArray

from search.space import Vectors, best

DRAWS = 200
FAVOURITES = 20
HIT = 0.5  # the worth of showing the target itself, in units of likeness


def covering(looks: Vectors, mass: Vectors, chance: Vectors, size: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Positions of `size` images such that, wherever the target is, one of them is close to it.

    `chance` is each candidate's own probability, and `mass`, which sums to 1, includes the images that it stands for.
    This is weighted k-medoids on draws from `mass`: a greedy start and one pass of swaps, in O(size · DRAWS²).
    """
    steps = (np.arange(DRAWS) + rng.random()) / DRAWS
    targets, counts = np.unique(np.searchsorted(np.cumsum(mass)[:-1], steps), return_counts=True)
    weights = (counts / DRAWS).astype(np.float32)
    options = np.union1d(targets, best(chance, size + FAVOURITES))
    near, bonus = looks[options] @ looks[targets].T, HIT * chance[options]
    farthest = near.min()

    def best_addition(page: list[int]) -> int:
        worth = np.maximum(near, near[page].max(axis=0, initial=farthest)) @ weights + bonus
        worth[page] = -np.inf
        return int(worth.argmax())

    page: list[int] = []
    for _ in range(min(size, len(options))):
        page.append(best_addition(page))
    for place in range(len(page)):
        page[place] = best_addition(page[:place] + page[place + 1 :])
    return options[page]
