"""The Celery app. A task is only a wake-up: the work itself is pending rows in the database."""

from functools import partial

from celery import Celery
from django.db import transaction

app = Celery("cbvir")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def wake(task: str, *ids: int | str) -> None:
    """Queues a task, by name, once the current transaction commits. If the message is lost, a sweep stands in."""
    transaction.on_commit(partial(app.send_task, task, ids), robust=True)
