"""Writes a category's members, touching only the rows that change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from search.space import NO_IDS, Ids, Space, Vectors
from taxonomy.consensus.base import Finding
from taxonomy.models import Membership

Origin = Membership.Origin

BATCH = 5000
CONFIDENCE_STEP = 0.02  # a smaller change is not worth a write
COVER_CANDIDATES = 200


@dataclass(frozen=True, eq=False)
class Members:
    ids: Ids
    confidence: Vectors
    origin: Ids

    @classmethod
    def of(cls, finding: Finding) -> "Members":
        return cls(finding.members, finding.confidence, np.where(finding.voted, Origin.VOTED, Origin.PREDICTED))

    @classmethod
    def stored(cls, category: int, *conditions: Q) -> "Members":
        rows = Membership.objects.filter(*conditions, category=category).order_by("image")
        ids, confidence, origin = np.array(list(rows.values_list("image", "confidence", "origin"))).reshape(-1, 3).T
        return cls(ids.astype(np.int64), confidence.astype(np.float32), origin.astype(np.int64))

    def inherited(self) -> "Members":
        return Members(self.ids, self.confidence, np.full(len(self.ids), Origin.INHERITED))

    def surest(self, count: int) -> Ids:
        return self.ids[np.lexsort((-self.confidence, -self.origin))[:count]]


def union(parts: Sequence[Members]) -> Members:
    """Ascending by id. Each image keeps its highest confidence and its most direct origin."""
    ids, position = np.unique(np.concatenate([NO_IDS, *(part.ids for part in parts)]), return_inverse=True)
    confidence, origin = np.zeros(len(ids), np.float32), np.zeros(len(ids), np.int64)
    if len(ids):
        np.maximum.at(confidence, position, np.concatenate([part.confidence for part in parts]))
        np.maximum.at(origin, position, np.concatenate([part.origin for part in parts]))
    return Members(ids, confidence, origin)


def write(category: int, wanted: Members) -> None:
    """In short transactions, so that a large category does not keep other writers waiting."""
    stored = Members.stored(category)
    gone = np.setdiff1d(stored.ids, wanted.ids)
    for start in range(0, len(gone), BATCH):
        Membership.objects.filter(category=category, image__in=gone[start : start + BATCH].tolist()).delete()

    _, old, new = np.intersect1d(stored.ids, wanted.ids, return_indices=True)
    unchanged = (abs(stored.confidence[old] - wanted.confidence[new]) < CONFIDENCE_STEP) & (
        stored.origin[old] == wanted.origin[new]
    )
    rows = np.setdiff1d(np.arange(len(wanted.ids)), new[unchanged])
    for start in range(0, len(rows), BATCH):
        part = rows[start : start + BATCH]
        values = zip(
            wanted.ids[part].tolist(), wanted.confidence[part].tolist(), wanted.origin[part].tolist(), strict=True
        )
        Membership.objects.bulk_create(
            [Membership(category_id=category, image_id=i, confidence=round(c, 3), origin=o) for i, c, o in values],
            update_conflicts=True,
            unique_fields=["category", "image"],
            update_fields=["confidence", "origin"],
        )


def cover(members: Members, space: Space) -> int | None:
    """The most typical of the surest members."""
    candidates = members.surest(COVER_CANDIDATES)
    if not len(candidates := candidates[space.holds(candidates)]):
        return None
    vectors = space.centred(candidates)
    return int(candidates[np.argmax(vectors @ vectors.mean(axis=0))])
