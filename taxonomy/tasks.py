import logging
import threading

from celery import shared_task
from django.db import close_old_connections

from cbvir import leases
from cbvir.celery import wake
from cbvir.children import CHILD_FAILURES, Children
from cbvir.cli import set_up_django
from cbvir.errors import Unavailable
from taxonomy import chores
from taxonomy.pipeline.progress import has_new_marks, is_behind

logger = logging.getLogger(__name__)

# It lives as long as the worker, since it holds the pipeline's working memory.
_child = Children(1, seconds=3600, gigabytes=16, set_up=set_up_django, urgent=False)
_busy = threading.Lock()
_is_warm = threading.Event()


@shared_task
def update() -> None:
    # A wake-up that finds the lock taken is not lost: the holder looks again after letting go.
    while _busy.acquire(blocking=False):
        try:
            is_free = _run_child() if is_behind() or not _is_warm.is_set() else True
        finally:
            _busy.release()
        if chores.are_waiting():
            wake("taxonomy.tasks.do_chores")
        if not (is_free and has_new_marks()):
            return


@shared_task
def do_chores() -> None:
    with leases.exclusive("taxonomy chores") as lease:
        if lease:
            chores.finish()


def _run_child() -> bool:
    _is_warm.set()
    try:
        return _child.submit(_catch_up).result()
    except (Unavailable, *CHILD_FAILURES) as error:
        logger.warning("The categories could not be updated, and will be tried again: %r", error)
        return False


def _catch_up() -> bool:
    from taxonomy.pipeline import run  # only the child needs the mathematics

    close_old_connections()  # the database may have restarted since the last call
    return run.catch_up()
