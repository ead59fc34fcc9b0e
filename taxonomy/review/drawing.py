"""Lays out part of the hierarchy as a graph, from left to right."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice

import networkx as nx

MOST_NODES = 80


def excerpt(graph: nx.DiGraph, starts: Sequence[int]) -> nx.DiGraph:
    """The starts and what is above them, then what is below, nearest first, then the other parents of those."""
    above = chain.from_iterable(nx.bfs_layers(graph.reverse(copy=False), list(starts)))
    below = list(islice(chain.from_iterable(nx.bfs_layers(graph, list(starts))), MOST_NODES * 3 // 4))
    others = (parent for node in below for parent in graph.pred[node])
    chosen = list(dict.fromkeys(chain(starts, islice(above, MOST_NODES // 4), below, others)))[:MOST_NODES]
    part = nx.DiGraph()
    part.add_nodes_from(chosen)
    part.add_edges_from((parent, child) for parent in chosen for child in graph.succ[parent] if child in part)
    return part


def positions(graph: nx.DiGraph) -> dict[int, tuple[int, float]]:
    """(column, row) of each node. A child is to the right of all its parents, and no two nodes overlap."""
    column = {node: depth for depth, nodes in enumerate(nx.topological_generations(graph)) for node in nodes}
    row: dict[int, float] = {}
    leaves = 0
    for root in (node for node in graph if not graph.pred[node]):
        for node in (node for node in nx.dfs_postorder_nodes(graph, root) if node not in row):
            if children := [row[child] for child in graph.succ[node]]:
                row[node] = (min(children) + max(children)) / 2
            else:
                row[node], leaves = leaves, leaves + 1
    free: dict[int, float] = defaultdict(float)
    for node in sorted(graph, key=row.__getitem__):
        row[node] = max(row[node], free[column[node]])
        free[column[node]] = row[node] + 1
    return {node: (column[node], row[node]) for node in graph}
