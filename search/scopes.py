"""Scopes as flags by image id, which catch up by revision, so that a filter is not run again for each page."""

import threading
from collections import OrderedDict

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from cbvir.library.models import Image, Location
from cbvir.library.remembering import tables_in
from cbvir.library.scope import Scope
from search.space import Ids, Mask, lengthened

KEPT = 64  # each takes a byte for each image
STAMPED = {Image._meta.db_table, Location._meta.db_table}


def ids_of(images: QuerySet[Image]) -> Ids:
    return np.fromiter(images.values_list("pk", flat=True).iterator(20_000), np.int64)


class Masks:
    """Of one library. A mask is never changed, and is the same object for as long as it is true."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Scope, tuple[int, Mask]] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, scope: Scope, revision: int) -> Mask:
        """As of that library revision, or later."""
        with self._lock:
            known = self._kept.get(scope)
        if not known:
            known = revision, _with(np.empty(0, bool), ids_of(scope.images()))
            if not _follows_revisions(scope):
                return known[1]
        elif known[0] < revision:
            known = revision, _caught_up(scope, *known)
        with self._lock:
            self._kept[scope] = known
            self._kept.move_to_end(scope)
            if len(self._kept) > KEPT:
                self._kept.popitem(last=False)
        return known[1]


def _caught_up(scope: Scope, revision: int, mask: Mask) -> Mask:
    if not len(changed := ids_of(Image.objects.filter(revision__gt=revision))):
        return mask
    mask = lengthened(mask, changed.max() + 1)
    mask[changed] = False
    return _with(mask, ids_of(scope.images().filter(revision__gt=revision)))


def _with(mask: Mask, ids: Ids) -> Mask:
    mask = lengthened(mask, ids.max(initial=-1) + 1)
    mask[ids] = True
    return mask


def _follows_revisions(scope: Scope) -> bool:
    """An image is stamped when its own row or its location changes, but not when its categories do."""
    try:
        sql = scope.images().query.sql_with_params()[0]
    except EmptyResultSet:
        return False
    return sql.count(' FROM "') == 1 and tables_in(sql) <= STAMPED
