"""The graph of the categories that are shown. Edges are (parent, child)."""

from collections.abc import Collection, Iterable, Mapping

import networkx as nx

Edge = tuple[int, int]


def bridged(edges: Iterable[Edge], shown: Collection[int]) -> list[Edge]:
    """The edges between shown categories. The children of one that is not shown move up to its parents."""
    graph = nx.DiGraph(list(edges))
    for node in [node for node in graph if node not in shown]:
        graph.add_edges_from([(parent, child) for parent in graph.pred[node] for child in graph.succ[node]])
        graph.remove_node(node)
    return sorted((parent, child) for parent, child in graph.edges if parent != child)


def wishes(found: Iterable[Edge], shown: Collection[int], heirs: Mapping[int, int]) -> list[Edge]:
    """What the crowd's edges mean for the shown categories. A merged one hands on its children, not its parents."""
    return bridged(((heirs.get(parent, parent), child) for parent, child in found), shown)


def arrange(decided: Iterable[Edge], wished: Iterable[Edge]) -> dict[Edge, bool]:
    """Every decided edge (True), and the wished ones that close no cycle and that no others imply (False)."""
    edges = dict.fromkeys(decided, True)
    graph = nx.DiGraph(list(edges))
    for parent, child in wished:
        graph.add_nodes_from((parent, child))
        if not nx.has_path(graph, child, parent):
            graph.add_edge(parent, child)
            edges.setdefault((parent, child), False)
    return {edge: is_decided for edge, is_decided in edges.items() if is_decided or not _is_implied(graph, *edge)}


def cycle_in(edges: Iterable[Edge]) -> list[int]:
    """From a category down to itself; empty if there is none."""
    graph = nx.DiGraph(list(edges))
    if nx.is_directed_acyclic_graph(graph):
        return []
    path = nx.find_cycle(graph)
    return [path[0][0], *(child for _, child in path)]


def _is_implied(graph: nx.DiGraph, parent: int, child: int) -> bool:
    return any(other != parent and nx.has_path(graph, parent, other) for other in graph.pred[child])
