import logging

from celery import shared_task

from cbvir.celery import wake
from cbvir.errors import Unavailable
from cbvir.library import sources
from cbvir.library.corrections import applying
from cbvir.library.ingest.decoding import DECODING
from cbvir.library.ingest.describing import DESCRIBING
from cbvir.library.ingest.fetching import FETCHING
from cbvir.library.ingest.scanning import SCANNING
from cbvir.library.stages import Stage, drain

logger = logging.getLogger(__name__)


@shared_task
def scan() -> None:
    drain(SCANNING)


@shared_task
def describe() -> None:
    drain(DESCRIBING)


@shared_task
def decode() -> None:
    _drain_while_there_is_room(DECODING)


@shared_task
def fetch() -> None:
    _drain_while_there_is_room(FETCHING)


@shared_task
def correct() -> None:
    applying.catch_up()


def _drain_while_there_is_room(stage: Stage) -> None:
    try:
        drain(stage)
    except Unavailable as refusal:
        logger.info("%s", refusal)


@shared_task
def sweep() -> None:
    sources.rescan_overdue()
    for task in ("scan", "fetch", "describe", "decode", "correct"):
        wake(f"cbvir.library.tasks.{task}")
