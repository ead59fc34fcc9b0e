"""The graph of the categories that are shown."""

from collections.abc import Collection, Iterable

import networkx as nx

Edge = tuple[int, int]


def arrange(shown: Collection[int], *edge_lists: Iterable[Edge]) -> nx.DiGraph:
    """Takes (parent, child) edges in order, leaving out any that would close a cycle.

    The children of a category that is not shown move up to its parents. No edge of the result is implied by others.
    """
    graph = nx.DiGraph()
    graph.add_nodes_from(shown)
    for parent, child in (edge for edges in edge_lists for edge in edges):
        graph.add_nodes_from((parent, child))
        if not nx.has_path(graph, child, parent):
            graph.add_edge(parent, child)
    return nx.transitive_reduction(nx.transitive_closure_dag(graph).subgraph(shown))
