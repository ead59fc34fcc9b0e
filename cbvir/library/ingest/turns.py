"""Scans, and decisions on which image a file is, take turns: each needs the others' results to be whole."""

from contextlib import AbstractContextManager

from django.db.models import F, QuerySet

from cbvir import leases
from cbvir.celery import wake
from cbvir.library.models import Source
from cbvir.models import Lease


def turn() -> AbstractContextManager[Lease | None]:
    return leases.exclusive("library.locations", wait=True)


def ask_for_scan(sources: QuerySet[Source]) -> None:
    if sources.update(scans_asked=F("scans_asked") + 1):
        wake("cbvir.library.tasks.scan")


def awaiting_scan() -> QuerySet[Source]:
    return Source.objects.filter(scans_asked__gt=F("scans_done"))
