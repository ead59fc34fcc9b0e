"""Reading and writing many rows that are keyed by category and image."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet
from more_itertools import chunked

from search.space import Ids

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")

MOST_PARAMETERS = 5000
# SQLite has no queue of writers: one that waits tries again every 0.1 s, and must find a gap.
PAUSE_SECONDS = 0.11


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Few enough for one `IN`."""
    return iter(chunked(items, MOST_PARAMETERS))


def in_turns(parts: Iterable[Item]) -> Iterator[Item]:
    """For a loop with a transaction in each step. Other writers get their turn between the steps."""
    for number, part in enumerate(parts):
        if number and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(PAUSE_SECONDS)
        yield part


def about(rows: QuerySet[Row], images: Ids | None, *columns: str) -> list[tuple[Any, ...]]:
    """The `columns` of the rows on these images; of all rows, for None."""
    if images is None:
        return list(rows.values_list(*columns))
    return [
        row for batch in batches(images.tolist()) for row in rows.filter(image__among=set(batch)).values_list(*columns)
    ]


def put(model: type[Model], columns: Sequence[str], values: Iterable[tuple[Any, ...]]) -> None:
    """Inserts or replaces (category, image, *columns). `bulk_create` would hold the write lock far longer."""
    statement = (
        f"INSERT INTO {model._meta.db_table} (category_id, image_id, {', '.join(columns)}) "
        f"VALUES (%s, %s{', %s' * len(columns)}) ON CONFLICT (category_id, image_id) "
        f"DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in columns)}"
    )
    with connection.cursor() as cursor:
        for batch in batches(values):
            cursor.executemany(statement, batch)


def delete(rows: QuerySet[Row], images: Iterable[int]) -> None:
    for batch in batches(images):
        rows.filter(image__in=batch).delete()
