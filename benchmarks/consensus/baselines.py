"""The two hierarchies that the semantic-structure paper compares itself with. Neither uses any feedback."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from sklearn.cluster import KMeans

from benchmarks.truth import Structure
from search.space import Ids, Vectors


def top_down(vectors: Vectors, seed: int = 0, k: int = 3, depth: int = 2) -> Structure:
    """K-means, and K-means again inside each cluster."""

    def split(rows: Ids) -> list[Ids]:
        if len(rows) < k:
            return []
        labels = KMeans(k, n_init=3, random_state=seed).fit_predict(vectors[rows])
        return [rows[labels == label] for label in np.unique(labels)]

    return _unfold(np.arange(len(vectors)), split, np.asarray, depth)


def bottom_up(vectors: Vectors, depth: int = 3, smallest: int = 70) -> Structure:
    """The top levels of Ward's agglomerative tree, without its small nodes. Memory is images x images."""
    return _unfold(
        to_tree(linkage(vectors, "ward")),
        lambda node: [half for half in (node.left, node.right) if half and half.count >= smallest],
        lambda node: np.sort(node.pre_order()),
        depth,
    )


def _unfold(root: Any, split: Callable[[Any], list[Any]], members: Callable[[Any], Ids], depth: int) -> Structure:
    """The `depth` levels under `root`, which is the whole library and no category."""
    categories: list[Ids] = []
    links: list[tuple[int, int]] = []

    def visit(node: Any, place: int | None, levels: int) -> None:
        for child in split(node) if levels else []:
            if place is not None:
                links.append((place, len(categories)))
            categories.append(members(child))
            visit(child, len(categories) - 1, levels - 1)

    visit(root, None, depth)
    return Structure(categories, links)
