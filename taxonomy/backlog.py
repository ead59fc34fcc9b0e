import time

from cbvir import revisions
from cbvir.errors import Unavailable
from feedback.models import FEEDBACK_REVISION, Session
from taxonomy.pipeline.progress import stored_progress

LONGEST_WAIT_SECONDS = 20


def searches_waiting() -> int:
    """Those whose latest marks the categories do not show yet."""
    return Session.objects.filter(revision__gt=stored_progress().feedback_revision).count()


def wait_for_the_worker() -> None:
    """Until the categories reflect the marks that are stored by now. Later ones do not prolong it."""
    wanted, end = revisions.current(FEEDBACK_REVISION), time.monotonic() + LONGEST_WAIT_SECONDS
    while stored_progress().feedback_revision < wanted:
        if time.monotonic() >= end:
            raise Unavailable("The categories do not reflect the latest marks yet. Try again in a moment.")
        time.sleep(0.1)
