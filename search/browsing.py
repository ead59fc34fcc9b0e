"""Ways through the library that need no query: by folder and by cluster."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Count, Min, QuerySet, Value
from django.db.models.functions import Left, StrIndex, Substr

from cbvir.errors import Invalid, NotFound
from cbvir.library import paths, remembering
from cbvir.library.scope import Scope
from search import index, stored_descriptors
from search.clusters import Clustering
from search.descriptors import EMBEDDING, TITLES


@dataclass(frozen=True)
class Pile:
    """A folder or a cluster. `key` is the folder's path, or the id of the cluster's most typical image."""

    key: str | int
    size: int
    cover: int

    @property
    def name(self) -> str:
        return str(self.key).rpartition("/")[2]


def subfolders(scope: Scope, folder: str) -> list[Pile]:
    """Folders of one name in several sources are one."""
    deeper = _below(scope, folder).filter(slash__gt=0).annotate(child=Left("rest", StrIndex("rest", Value("/"))))
    rows = remembering.listed(deeper.values_list("child").annotate(Count("pk"), Min("pk")))
    piles = [Pile(paths.joined(folder, child.rstrip("/")), size, cover) for child, size, cover in rows]
    return sorted(piles, key=lambda pile: pile.name.casefold())


def directly_in(scope: Scope, folder: str) -> list[int]:
    images = _below(scope, folder).filter(slash=0).order_by("location__path", "pk")
    return remembering.listed(images.values_list("pk", flat=True))


def _below(scope: Scope, folder: str) -> QuerySet[Any]:
    rest = Substr("location__path", len(folder) + 2 if folder else 1)
    inside = scope.listed().images().filter(paths.below(folder, "location__path"))
    return inside.alias(rest=rest).alias(slash=StrIndex("rest", Value("/")))


def clusters(scope: Scope, descriptor: str) -> list[Pile]:
    found = _clustering(scope, descriptor)
    sizes = np.bincount(found.labels, minlength=len(found.medoids)).tolist()
    piles = [Pile(medoid, size, medoid) for medoid, size in zip(found.medoids.tolist(), sizes, strict=True)]
    return sorted(piles, key=lambda pile: -pile.size)


def cluster_members(scope: Scope, descriptor: str, medoid: int) -> list[int]:
    """The most typical first."""
    found = _clustering(scope, descriptor)
    if medoid not in (medoids := found.medoids.tolist()):
        raise NotFound("There is no such cluster. The clusters change when pictures are added.")
    return found.members(medoids.index(medoid)).tolist()


def _clustering(scope: Scope, descriptor: str) -> Clustering:
    if descriptor not in TITLES:
        raise Invalid(
            "There is no descriptor {descriptor!r}. There are: {names}.", descriptor=descriptor, names=", ".join(TITLES)
        )
    space = index.embeddings(scope)
    return stored_descriptors.clusters(descriptor, space, stored_descriptors.ready({descriptor} - {EMBEDDING}, space))
