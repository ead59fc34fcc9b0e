"""The paper's improved K-means: many runs with no preset K, and a t-test on what keeps landing together.

Memory is sets x sets. A run costs sets x sets for each of its iterations.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from scipy.special import stdtr

from search.space import Ids, Vectors, unit
from taxonomy.consensus.paper.structure import incidence

Labels = NDArray[np.intp]

RUNS = 40
# From run to run, a set starts a cluster of its own below a cosine that goes through this range. That decides K.
LOOSEST, TIGHTEST = 0.3, 0.7
MAX_ITERATIONS = 20
SIGNIFICANCE = 0.05


def group_sets(sets: Sequence[Ids]) -> list[list[int]]:
    """Partitions the positions of `sets`. The same input gives the same groups."""
    if len(sets) < 2:
        return [[0]] if sets else []
    rng, cosines = np.random.default_rng(0), set_cosines(sets)
    limits = np.linspace(LOOSEST, TIGHTEST, RUNS)
    return stable_groups(np.array([k_means(cosines, pick_seeds(cosines, limit, rng)) for limit in limits]))


def set_cosines(sets: Sequence[Ids]) -> Vectors:
    """Inner products of the sets as unit vectors with one component for each image."""
    points = unit(incidence(sets).toarray())
    return points @ points.T


def pick_seeds(cosines: Vectors, limit: float, rng: np.random.Generator) -> list[int]:
    """In random order, every point whose cosine to each earlier seed is below `limit`."""
    seeds, nearest = [], np.zeros(len(cosines), np.float32)
    for point in rng.permutation(len(cosines)).tolist():
        if nearest[point] < limit:
            seeds.append(point)
            nearest = np.maximum(nearest, cosines[point])
    return seeds


def k_means(products: Vectors, seeds: Sequence[int]) -> Labels:
    """Lloyd's algorithm from the points' inner products, (n, n), with its centres starting on `seeds`."""
    reach, lengths = products[list(seeds)], products.diagonal()[list(seeds)]
    labels = np.full(len(products), -1)
    for _ in range(MAX_ITERATIONS):
        before, labels = labels, np.unique((reach - lengths[:, None] / 2).argmax(axis=0), return_inverse=True)[1]
        if (labels == before).all():
            break
        means = csr_array((1 / np.bincount(labels)[labels], (labels, np.arange(len(labels)))), dtype=np.float32)
        reach = means @ products
        lengths = means.multiply(reach).sum(axis=1)
    return labels


def stable_groups(runs: Labels) -> list[list[int]]:
    """From (runs, n) labels: cuts their average-linkage tree at the largest branches whose halves belong together."""
    apart = np.zeros((runs.shape[1], runs.shape[1]), np.float32)
    for labels in runs:
        apart += labels[:, None] != labels
    groups, branches = [], [to_tree(linkage(squareform(apart), "average"))]
    while branches:
        node = branches.pop()
        if node.is_leaf() or p_value(together(runs, node.left.pre_order(), node.right.pre_order())) < SIGNIFICANCE:
            groups.append(sorted(node.pre_order()))
        else:
            branches += [node.left, node.right]
    return sorted(groups)


def together(runs: Labels, one: Sequence[int], other: Sequence[int]) -> NDArray[np.float64]:
    """For each run, the share of the pairs across two groups that are in one cluster."""
    size = runs.shape[1]
    pairs = [np.bincount(run[list(one)], minlength=size)[run[list(other)]].sum() for run in runs]
    return np.array(pairs) / (len(one) * len(other))


def p_value(shares: NDArray[np.float64]) -> float:
    """One-sided t-test, paired by run, that the share of pairs together exceeds the share apart."""
    lead = shares - (1 - shares)
    error = max(lead.std(ddof=1) / np.sqrt(len(lead)), 1e-12)
    return float(stdtr(len(lead) - 1, -lead.mean() / error))
