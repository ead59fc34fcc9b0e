"""Whether the stored categories are up to date. Cheap enough to ask on a timer."""

from cbvir import revisions
from cbvir.library.models import LIBRARY_REVISION
from feedback.models import FEEDBACK_REVISION
from taxonomy.models import Progress
from taxonomy.pipeline import methods


def stored_progress() -> Progress:
    return Progress.objects.get_or_create(pk=1)[0]


def has_new_marks() -> bool:
    return stored_progress().feedback_revision != revisions.current(FEEDBACK_REVISION)


def is_behind() -> bool:
    if not revisions.current(FEEDBACK_REVISION):
        return False
    progress = stored_progress()
    return (
        has_new_marks()
        or progress.library_revision != revisions.current(LIBRARY_REVISION)
        or progress.recipe != methods.current_recipe()
    )
