"""Lets any number of processes share pending work, and frees what a dead one held."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cbvir.models import Claimable, Lease

LIFETIME = timedelta(seconds=15)
HEARTBEAT_SECONDS = 3

Row = TypeVar("Row", bound=Claimable)
logger = logging.getLogger(__name__)


@contextmanager
def exclusive(name: str, *, wait: bool = False) -> Iterator[Lease | None]:
    """Holds `name` for the block. Yields None if somebody else holds it, unless told to `wait`."""
    while not (lease := _take(name)) and wait:
        time.sleep(0.1)
    if not lease:
        yield None
        return
    done = threading.Event()
    threading.Thread(target=_keep_alive, args=(lease, done), daemon=True).start()
    try:
        yield lease
    finally:
        done.set()
        Lease.objects.filter(pk=lease.pk).delete()


def is_held(lease: Lease) -> bool:
    """False if the holder stalled for so long that another took over. Ask inside the transaction that writes."""
    return Lease.objects.filter(pk=lease.pk).exists()


@contextmanager
def claimed(pending: QuerySet[Row], count: int) -> Iterator[list[Row]]:
    """Up to `count` of the `pending` rows, in their order, which nobody else works on during the block."""
    alive = Lease.objects.filter(expires__gt=timezone.now()).values("pk")
    free = pending.filter(Q(lease=None) | ~Q(lease__in=alive))
    if not free.exists():
        yield []
        return
    with exclusive(uuid.uuid4().hex) as lease:
        assert lease
        with transaction.atomic():
            chosen: list[Any] = list(
                free.select_for_update(skip_locked=True, of=["self"]).values_list("pk", flat=True)[:count]
            )
            pending.model._default_manager.filter(pk__in=chosen).update(lease=lease.pk)
        yield list(pending.filter(pk__in=chosen))


def _take(name: str) -> Lease | None:
    now = timezone.now()
    if Lease.objects.filter(name=name, expires__gt=now).exists():
        return None
    try:
        with transaction.atomic():
            Lease.objects.filter(expires__lte=now).delete()
            return Lease.objects.create(name=name, expires=now + LIFETIME)
    except IntegrityError:
        return None


def _keep_alive(lease: Lease, done: threading.Event) -> None:
    while not done.wait(HEARTBEAT_SECONDS):
        try:
            Lease.objects.filter(pk=lease.pk).update(expires=timezone.now() + LIFETIME)
        except DatabaseError:
            logger.warning("The lease %s could not be renewed.", lease.name)
            connection.close()  # the next try connects afresh
    connection.close()
