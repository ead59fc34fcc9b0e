"""How far behind the workers are. The status page, the metrics and `cbvir status` all show this."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string
from kombu.exceptions import ChannelError, OperationalError

from cbvir.celery import app
from cbvir.library import problems, stages
from cbvir.library.models import Image
from cbvir.operations.models import Failure, Pulse

SILENT_SECONDS = 120  # four pulses


@dataclass(frozen=True)
class Queue:
    name: str
    messages: int | None  # None while the broker does not answer
    silence: float | None  # seconds since a worker was heard from; None if never

    @property
    def is_served(self) -> bool:
        return self.silence is not None and self.silence < SILENT_SECONDS


@dataclass(frozen=True)
class Status:
    queues: list[Queue]
    waiting: dict[str, int]
    failures: list[Failure]
    images: int
    failed_files: int


def queues() -> list[Queue]:
    heard = {pulse.queue: (timezone.now() - pulse.time).total_seconds() for pulse in Pulse.objects.all()}
    return [Queue(name, _messages(name), heard.get(name)) for name in settings.QUEUES]


def current() -> Status:
    waiting = {stage.title: stage.pending() for stage in stages.in_order()}
    return Status(
        queues(),
        waiting | {title: import_string(counter)() for title, counter in settings.BACKLOGS.items()},
        list(Failure.objects.order_by("-time")),
        Image.objects.filter(state=Image.State.PRESENT).count(),
        problems.failed_files().count(),
    )


def _messages(queue: str) -> int | None:
    connection: Any = app.connection_for_read()
    with connection:
        try:
            return int(connection.default_channel.queue_declare(queue, passive=True).message_count)
        except ChannelError:  # Redis forgets a list that is empty
            return 0
        except (OperationalError, *connection.connection_errors, *connection.channel_errors):
            return None
