"""The Celery app. A task is only a wake-up: the work itself is pending rows in the database."""

import logging
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from celery import Celery
from django.db import transaction
from kombu.exceptions import OperationalError

_path = sys.path.copy()
app = Celery("cbvir")
sys.path[:] = _path  # Celery puts the current folder first, where a user's search.py would stand in for ours
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

logger = logging.getLogger(__name__)


def wake(task: str, *ids: int | str) -> None:
    """Queues a task, by name, once the current transaction commits. If the message is lost, a sweep stands in."""
    transaction.on_commit(partial(send, task, ids), robust=True)


def send(task: str, ids: Sequence[int | str], **options: Any) -> None:
    try:
        app.send_task(task, ids, **options)
    except OperationalError as error:
        logger.warning("The broker does not answer, so %s waits for the next sweep: %s", task, error)
