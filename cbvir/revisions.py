"""Counters that follow commit order, which row ids do not. A reader catches up with `revision > last seen`."""

from django.db import connection
from django.db.models import F

from cbvir.models import Counter


def advance(name: str) -> int:
    """The revision to stamp on this transaction's rows. The counter stays locked until it commits."""
    if not connection.in_atomic_block:
        raise RuntimeError("A revision is only meaningful inside the transaction that uses it.")
    counter = Counter.objects.filter(name=name)
    if not counter.update(value=F("value") + 1):
        Counter.objects.get_or_create(name=name)
        counter.update(value=F("value") + 1)
    return current(name)


def current(name: str) -> int:
    """A request asks many times, and the ORM would take twenty times as long."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT max(value) FROM cbvir_counter WHERE name = %s", [name])
        return cursor.fetchone()[0] or 0
