"""The pictures of the main grid, as its address narrows and orders them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import CharField, F, Q, QuerySet, Value
from django.db.models.functions import Coalesce, NullIf
from django.http import QueryDict

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from cbvir.library.models import Image
from cbvir.library.scope import Scope, scope_for

# Each gives a condition for every parameter of the address that it knows. Higher rooms add theirs.
NARROWERS: list[Callable[[QueryDict, User], dict[str, Q]]] = []

ADDED = "added"
# What each order sorts by, before the id, and whether it runs downwards. Pictures without a date always come last.
ORDERS: dict[str, tuple[Any, bool]] = {
    ADDED: (None, True),
    "newest": (F("taken"), True),
    "oldest": (Coalesce(NullIf("taken", Value("")), Value("9999-99-99T99:99:99"), output_field=CharField()), False),
}


@dataclass(frozen=True)
class Listing:
    scope: Scope
    order: str
    filters: dict[str, str]

    @classmethod
    def asked(cls, user: User, query: QueryDict) -> "Listing":
        if (order := query.get("order") or ADDED) not in ORDERS:
            raise Invalid("The order must be one of: {names}.", names=", ".join(ORDERS))
        conditions = {name: condition for narrow in NARROWERS for name, condition in narrow(query, user).items()}
        scope = scope_for(user).listed().narrowed(*conditions.values())
        return cls(scope, order, {name: str(query[name]) for name in conditions})

    @property
    def query(self) -> str:
        return urlencode(self.filters | ({} if self.order == ADDED else {"order": self.order}))

    def images(self) -> QuerySet[Image]:
        return self.scope.images().exclude(picture="")

    def ids(self) -> QuerySet[Image, int]:
        return self._ordered(self._keyed(), backwards=False)

    def after(self, image_id: int, *, backwards: bool = False) -> QuerySet[Image, int] | None:
        """The ids that follow an image, or precede it, the nearest first. None if it is not listed."""
        if not (pivot := self._keyed().filter(pk=image_id).values(*self._keys).first()):
            return None
        beyond = "lt" if ORDERS[self.order][1] != backwards else "gt"
        condition = Q(**{f"pk__{beyond}": image_id})
        if "key" in pivot:
            # The first term is implied by the rest, and lets the database start from an index.
            condition = Q(**{f"key__{beyond}e": pivot["key"]}) & (Q(**{f"key__{beyond}": pivot["key"]}) | condition)
        return self._ordered(self._keyed().filter(condition), backwards=backwards)

    def place_of(self, image_id: int) -> int | None:
        """Counted from 0."""
        earlier = self.after(image_id, backwards=True)
        return None if earlier is None else earlier.count()

    @property
    def _keys(self) -> list[str]:
        return ["key", "pk"] if ORDERS[self.order][0] else ["pk"]

    def _keyed(self) -> QuerySet[Any]:
        key = ORDERS[self.order][0]
        return self.images().annotate(key=key) if key else self.images()

    def _ordered(self, images: QuerySet[Any], *, backwards: bool) -> QuerySet[Image, int]:
        sign = "-" if ORDERS[self.order][1] != backwards else ""
        return images.order_by(*(sign + key for key in self._keys)).values_list("pk", flat=True)
