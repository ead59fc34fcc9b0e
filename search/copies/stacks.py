"""The stacks of copies as arrays, for showing each picture once and counting it once."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cbvir import revisions
from search import recipes
from search.models import Kinship, Ruling
from search.space import Ids, Mask

STACKS_REVISION = "stacks"

Holds = Callable[[Ids], Mask]


@dataclass(frozen=True, eq=False)
class Stacks:
    """Only images that have company. A hidden duplicate lies at the bottom of the kept image's stack."""

    images: Ids  # each stack's together, the best first
    stacks: Ids
    kept: Ids  # the image that each is hidden for, or 0

    @cached_property
    def _by_id(self) -> Ids:
        return np.argsort(self.images)

    def places(self, ids: Ids) -> Ids:
        """In `images`, or -1."""
        if not len(self.images):
            return np.full(len(ids), -1)
        places = self._by_id.take(np.searchsorted(self.images, ids, sorter=self._by_id), mode="clip")
        return np.where(self.images[places] == ids, places, -1)

    def of(self, ids: Ids) -> Ids:
        """A number that only copies share."""
        places, numbers = self.places(ids), -ids
        numbers[places >= 0] = self.stacks[places[places >= 0]]
        return numbers

    def firsts(self, ids: Ids) -> Mask:
        """True for the first of `ids` from each stack."""
        return np.isin(np.arange(len(ids)), np.unique(self.of(ids), return_index=True)[1])

    def families(self, ids: Ids) -> Ids:
        """The images with all their copies."""
        return np.union1d(ids, self.images[np.isin(self.stacks, self.of(ids))])

    def hidden(self, visible: Holds) -> Ids:
        """A duplicate is hidden only from those who can see the image that was kept."""
        return self.images[visible(self.kept)]

    def followers(self, allowed: Holds) -> Ids:
        """The allowed images that have a better copy which is allowed too."""
        held = self.images[allowed(self.images)]
        return held[~self.firsts(held)]

    def faces(self, ids: Ids, allowed: Holds) -> Ids:
        """Each image's best copy that is allowed, or else itself."""
        held = allowed(self.images)
        stacks, first = np.unique(self.stacks[held], return_index=True)
        own, faces = self.of(ids), ids.copy()
        stacked = np.isin(own, stacks)
        faces[stacked] = self.images[held][first][np.searchsorted(stacks, own[stacked])]
        return faces


def current() -> Stacks:
    return _read(revisions.current(STACKS_REVISION), recipes.active_model().created)


@functools.lru_cache(maxsize=1)
def _read(revision: int, library: object) -> Stacks:
    """The arguments only key the cache."""
    kept = dict(Ruling.objects.filter(kind=Ruling.Kind.KEPT).values_list("images", "kept"))
    rows = Kinship.objects.filter(stack__isnull=False).values_list("image", "stack", "merit")
    stacked = {image: (stack, merit) for image, stack, merit in rows.iterator(20_000)}
    table = []
    for image in {*stacked, *kept, *kept.values()}:
        top = image
        while top in kept:
            top = kept[top]
        stack, merit = stacked.get(top, (-top,))[0], stacked.get(image, (0, 0))[1]
        table.append((stack, image in kept, -merit, image, kept.get(image, 0)))
    stacks, _, _, images, hidden_for = np.array(sorted(table), np.int64).reshape(-1, 5).T
    return Stacks(images, stacks, hidden_for)
