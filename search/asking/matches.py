"""The likely matches of a question: the set that is counted, divided into facets and sorted by date."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import NullIf

from cbvir.library import remembering
from cbvir.library.models import Image
from search import facets
from search.asking.inquiry import MOST_MATCHES, Inquiry
from search.copies import groups
from search.space import Ids


class Matches:
    """An image that got a yes is one of them, and one that got a no is not. A stack of copies counts once."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._disliked = inquiry, inquiry.stacks.families(inquiry.disliked)

    @cached_property
    def _ids(self) -> Ids:
        inquiry, stacks = self._inquiry, self._inquiry.stacks
        liked = stacks.faces(inquiry.liked[inquiry.space.holds(inquiry.liked)], inquiry.space.holds)
        ids = np.concatenate([liked, inquiry.ranking.likely])
        return ids[stacks.firsts(ids) & ~np.isin(ids, self._disliked)][:MOST_MATCHES]

    @cached_property
    def images(self) -> QuerySet[Image]:
        inquiry = self._inquiry
        if not inquiry.is_exact:
            return inquiry.everything.images().filter(pk__among=self._ids)
        scope = inquiry.scope.narrowed(~Q(pk__among=frozenset(self._disliked.tolist())))
        return (groups.once_each(scope, inquiry.everything) if len(inquiry.stacks.images) else scope).images()

    @cached_property
    def count(self) -> int:
        return remembering.count(self.images) if self._inquiry.is_exact else len(self._ids)

    @property
    def is_capped(self) -> bool:
        """There may be more, which are left out."""
        return not self._inquiry.is_exact and self.count == MOST_MATCHES

    def in_order(self, order: str) -> Sequence[int] | QuerySet[Image, Any]:
        """Their ids, to be sliced. Images without a date come last, whichever end comes first."""
        if order == "best" and not self._inquiry.is_exact:
            return self._ids.tolist()
        taken = NullIf(F("taken"), Value(""))
        by_date = {"best": [], "newest": [taken.desc(nulls_last=True)], "oldest": [taken.asc(nulls_last=True)]}
        return self.images.order_by(*by_date[order], "-pk").values_list("pk", flat=True)

    def as_json(self) -> dict[str, Any]:
        found = facets.of(self.images, self._inquiry.scope.reader)
        divided = {name: [value._asdict() for value in values] for name, values in found.items()}
        return {"matches": self.count, "capped": self.is_capped, "facets": divided}
