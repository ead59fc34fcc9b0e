"""The hierarchy as one person may see it, cut to what a page can hold."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
from django.utils.translation import gettext as _

from cbvir.accounts.models import User
from cbvir.library.scope import scope_for
from cbvir.text import fold
from taxonomy import queries
from taxonomy.models import Category

MOST_COVERS = 240
MOST_CHILDREN = 23
DEEPEST = 3


class Outline:
    """Nodes and each node's children are in the order of `queries.in_order`."""

    def __init__(self, actor: User) -> None:
        self.scope = scope_for(actor).listed()
        rows = queries.in_order(queries.visible(actor)).values_list("pk", "given_name", "suggested_name")
        self._names = {pk: given or suggested or Category(pk=pk).name for pk, given, suggested in rows}
        rank = {pk: position for position, pk in enumerate(self._names)}
        self.graph = nx.DiGraph()
        self.graph.add_nodes_from(rank)
        self.graph.add_edges_from(sorted(queries.links(rank), key=lambda edge: rank[edge[1]]))

    def roots(self) -> list[int]:
        return [pk for pk in self.graph if not self.graph.pred[pk]]

    def children(self, category: int) -> list[int]:
        return list(self.graph.succ[category]) if category in self.graph else []

    def parents(self, category: int) -> list[int]:
        return list(self.graph.pred[category]) if category in self.graph else []

    def name(self, category: int) -> str:
        return self._names[category]

    def choices(self) -> list[tuple[int, str]]:
        """For a menu: by name, each with its first parent, which tells namesakes apart."""
        labels, inside = dict(self._names), _("{child} in {parent}")
        for pk in self.graph:
            if parents := self.parents(pk):
                labels[pk] = inside.format(child=self.name(pk), parent=self.name(parents[0]))
        return sorted(labels.items(), key=lambda choice: fold(choice[1]))

    def covers(self, ids: Sequence[int]) -> list[Any]:
        found = Category.objects.in_bulk(ids)
        return queries.with_covers((found[pk] for pk in ids), self.scope)

    def unfolded(self, ids: Sequence[int]) -> list[dict[str, Any]]:
        """Nested {"category", "children", "more"}, level by level for as long as there is room."""
        top: list[dict[str, Any]] = [{"id": pk, "depth": 0} for pk in ids]
        nodes = list(top)
        for node in nodes:
            children = self.children(node["id"])
            fits = node["depth"] < DEEPEST and len(nodes) + min(len(children), MOST_CHILDREN) <= MOST_COVERS
            node["children"] = [{"id": pk, "depth": node["depth"] + 1} for pk in children[: MOST_CHILDREN * fits]]
            node["more"] = len(children) - len(node["children"])
            nodes += node["children"]
        categories = {category.pk: category for category in self.covers(list({node["id"] for node in nodes}))}
        for node in nodes:
            node["category"] = categories[node["id"]]
        return top
