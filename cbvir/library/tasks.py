import logging

from celery import shared_task

from cbvir.celery import wake
from cbvir.errors import Unavailable
from cbvir.library import sources
from cbvir.library.ingest.decoding import DECODING
from cbvir.library.ingest.describing import DESCRIBING
from cbvir.library.ingest.scanning import SCANNING
from cbvir.library.stages import drain

logger = logging.getLogger(__name__)


@shared_task
def scan() -> None:
    drain(SCANNING)


@shared_task
def describe() -> None:
    drain(DESCRIBING)


@shared_task
def decode() -> None:
    try:
        drain(DECODING)
    except Unavailable as refusal:
        logger.info("%s", refusal)


@shared_task
def sweep() -> None:
    sources.rescan_overdue()
    for task in ("scan", "describe", "decode"):
        wake(f"cbvir.library.tasks.{task}")
