"""Answers that take a scan of the library, kept until it changes."""

import functools
import hashlib
import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.core.cache import cache
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from cbvir import revisions
from cbvir.library.models import LIBRARY_REVISION, Image, Location

Reader = TypeVar("Reader", bound=Callable[..., Any])

# By table, the counter that its changes advance. Higher rooms add theirs.
REVISION_OF = {Image._meta.db_table: LIBRARY_REVISION, Location._meta.db_table: LIBRARY_REVISION}
KEPT_SECONDS = 3600


def tables_in(sql: str) -> set[str]:
    """Of a query that the ORM wrote. The index of words, which follows its table, is not one."""
    return set(re.findall(r'(?:FROM|JOIN) "(\w+)"', sql))


def remembered(read: Reader) -> Reader:
    """For a function of a query that reads nothing else but its images and their paths. Other arguments count by repr.

    A query is run each time if one of its tables has no counter, or in a transaction, which may yet be undone.
    """

    @functools.wraps(read)
    def recall(rows: QuerySet[Any, Any], *arguments: Any) -> Any:
        try:
            sql, parameters = rows.query.sql_with_params()
        except EmptyResultSet:
            return read(rows, *arguments)
        tables = tables_in(sql)
        if connection.in_atomic_block or not tables <= REVISION_OF.keys():
            return read(rows, *arguments)
        moment = [revisions.current(name) for name in sorted({REVISION_OF[table] for table in tables})]
        key = hashlib.sha256(ascii((read.__qualname__, sql, parameters, arguments, moment)).encode()).hexdigest()
        return cache.get_or_set(key, lambda: read(rows, *arguments), KEPT_SECONDS)

    return cast(Reader, recall)


@remembered
def count(rows: QuerySet[Any, Any]) -> int:
    return rows.count()


@remembered
def listed(rows: QuerySet[Any, Any]) -> list[Any]:
    return list(rows)
