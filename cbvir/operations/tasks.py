import contextlib
from typing import Any

from celery import shared_task
from celery.signals import task_failure
from django.db import Error, connection
from django.db.models import F
from django.utils import timezone

from cbvir import leases
from cbvir.children import Children
from cbvir.cli import set_up_django
from cbvir.logs import without_secrets
from cbvir.models import Event
from cbvir.operations import routine
from cbvir.operations.models import Failure, Pulse


@shared_task
def pulse(queue: str) -> None:
    Pulse.objects.update_or_create(queue=queue, defaults={"time": timezone.now()})


@shared_task
def back_up() -> None:
    if connection.vendor != "sqlite":
        return
    with leases.exclusive("daily backup") as lease:
        is_in_use = Event.objects.filter(time__lt=timezone.now() - routine.FIRST_AFTER).exists()
        if lease and is_in_use and routine.is_due():
            child = Children(1, seconds=6 * 3600, gigabytes=4, set_up=set_up_django, urgent=False)
            with contextlib.closing(child):
                child.submit(_back_up).result()


def _back_up() -> None:
    routine.back_up(routine.DAILY)


@task_failure.connect
def keep_failure(sender: Any, exception: BaseException, **_: Any) -> None:
    latest = {"error": without_secrets(repr(exception))[:1000], "time": timezone.now()}
    with contextlib.suppress(Error):  # the database may be what failed, and the log has the error anyway
        Failure.objects.update_or_create(
            task=sender.name, defaults=latest | {"count": F("count") + 1}, create_defaults=latest | {"count": 1}
        )
