"""A collection's true concepts, and how close a taxonomy comes to them. Images are row numbers of truth.csv."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment

from search.space import Ids

Concepts = Mapping[str, Ids]  # by path from the root, such as "fruit/apple"; a parent holds its children's images

SMALLEST_CONCEPT = 25
MATCHING_F1 = 0.5


@dataclass(frozen=True)
class Structure:
    categories: Sequence[Ids]
    links: Sequence[tuple[int, int]]  # (parent, child) positions

    def graph(self) -> nx.DiGraph:
        graph = nx.DiGraph(list(self.links))
        graph.add_nodes_from(range(len(self.categories)))
        return graph

    def inherited(self) -> "Structure":
        """Each category with its descendants' members too, as somebody who browses it sees it."""
        graph = self.graph()
        families = [[node, *nx.descendants(graph, node)] for node in range(len(self.categories))]
        return Structure([np.unique(np.concatenate([self.categories[n] for n in f])) for f in families], self.links)


class Score(NamedTuple):
    f1: float  # mean over the concepts, each paired with a category of its own
    hierarchy_f1: float  # over (ancestor, descendant) pairs
    spurious: float  # the share of categories that match no concept


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def concepts_of(paths: Sequence[str], smallest: int = SMALLEST_CONCEPT) -> Concepts:
    """From each image's path, every concept on any level that has enough images."""
    holders = defaultdict(list)
    for image, path in enumerate(paths):
        while path:
            holders[path].append(image)
            path = parent_of(path)
    return {name: np.array(holders[name]) for name in sorted(holders) if len(holders[name]) >= smallest}


def parent_of(concept: str) -> str:
    return concept.rpartition("/")[0]


def set_f1(one: Ids, other: Ids) -> float:
    return 2 * int(np.isin(one, other).sum()) / max(len(one) + len(other), 1)


def score(structure: Structure, concepts: Concepts) -> Score:
    names, categories = list(concepts), structure.categories
    likeness = np.zeros((len(categories), len(names)))
    for row, members in enumerate(categories):
        likeness[row] = [set_f1(members, concepts[name]) for name in names]
    rows, columns = linear_sum_assignment(likeness, maximize=True)
    meaning = {r: names[c] for r, c in zip(rows, columns, strict=True) if likeness[r, c] >= MATCHING_F1}

    reachable = nx.transitive_closure_dag(structure.graph()).subgraph(meaning).edges
    right = sum(meaning[below].startswith(meaning[above] + "/") for above, below in reachable)
    pairs = len(reachable) + sum(name.count("/") for name in names)
    return Score(
        f1=float(likeness[rows, columns].sum() / len(names)),
        hierarchy_f1=2 * right / pairs if pairs else 1.0,
        spurious=(len(categories) - len(meaning)) / max(len(categories), 1),
    )
