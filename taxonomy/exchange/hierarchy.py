"""Walking a snapshot's concepts upwards."""

from collections.abc import Iterable, Mapping
from functools import cache
from graphlib import TopologicalSorter

from taxonomy.exchange.records import Concept

MOST_PATHS = 20  # to one concept; several parents at each level would multiply them


class Hierarchy:
    def __init__(self, concepts: Mapping[int, Concept]) -> None:
        self._concepts = concepts
        self.ancestors = cache(self._ancestors)

    def most_specific(self, ids: Iterable[int]) -> list[int]:
        own = set(ids)
        return sorted(own.difference(*map(self.ancestors, own)))

    def paths(self) -> dict[int, list[tuple[str, ...]]]:
        """The names on each way down to each concept."""
        paths: dict[int, list[tuple[str, ...]]] = {}
        order = TopologicalSorter({pk: concept.parents for pk, concept in self._concepts.items()}).static_order()
        for concept in (self._concepts[pk] for pk in order):
            above = [path for parent in concept.parents for path in paths[parent]] or [()]
            paths[concept.id] = [(*path, concept.name) for path in above[:MOST_PATHS]]
        return paths

    def keeping(self, ids: set[int]) -> dict[int, Concept]:
        """The children of a concept that is left out move up to its parents."""
        from taxonomy.pipeline.hierarchy import bridged  # NetworkX is slow to import

        kept = {pk: concept._replace(parents=[]) for pk, concept in self._concepts.items() if pk in ids}
        for parent, child in bridged(((p, c.id) for c in self._concepts.values() for p in c.parents), ids):
            kept[child].parents.append(parent)
        return kept

    def _ancestors(self, pk: int) -> set[int]:
        found: set[int] = set()
        waiting = [pk]
        while waiting:
            new = set(self._concepts[waiting.pop()].parents) - found
            found |= new
            waiting += new
        return found
