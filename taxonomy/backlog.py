from feedback.models import Session
from taxonomy.pipeline.progress import stored_progress


def searches_waiting() -> int:
    """Those whose latest marks the categories do not show yet."""
    return Session.objects.filter(revision__gt=stored_progress().feedback_revision).count()
