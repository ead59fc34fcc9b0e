"""What curators decide. Every later update and rebuild obeys it."""

from django.db import transaction

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, Invalid
from cbvir.text import fold, one_line
from feedback import standing
from feedback.models import LONGEST_LABEL
from taxonomy import anchors
from taxonomy.models import Category, Pin

VERDICTS = {"approved": Category.Verdict.APPROVED.value, "rejected": Category.Verdict.REJECTED.value, "proposed": ""}


@transaction.atomic
def decide(actor: User, category_id: int, *, status: str | None = None, name: str | None = None) -> Category:
    """Approving also adopts the suggested name, so that it stops following the crowd."""
    actor.require(Role.CURATOR)
    category = Category.objects.select_for_update().get(pk=category_id)
    before = {"verdict": category.verdict, "name": category.given_name}
    if status is not None:
        if status not in VERDICTS:
            raise Invalid(f"The status must be one of: {', '.join(VERDICTS)}.")
        category.verdict = VERDICTS[status]
    if name is not None:
        category.given_name = _free_name(category, name)
    elif category.verdict == Category.Verdict.APPROVED:
        category.given_name = _free_name(category, category.name)
    category.anchor = category.anchor or anchors.of_category(category.pk)
    category.save(update_fields=["verdict", "given_name", "anchor"])

    sessions = list(category.backing.values_list("session", flat=True))
    Pin.objects.bulk_create([Pin(session_id=session, category=category) for session in sessions], ignore_conflicts=True)
    after = {"verdict": category.verdict, "name": category.given_name}
    log.record(actor, "category.decided", category, before=before, after=after, sessions=sessions)
    standing.announce(*sessions)
    return category


def _free_name(category: Category, name: str) -> str:
    name = one_line(name, "The name", LONGEST_LABEL)
    others = Category.objects.shown().exclude(pk=category.pk).exclude(anchor="")
    if any(fold(other.name) == fold(name) for other in others):
        raise Conflict(f"Another category is already called {name!r}. Choose a different name.")
    return name
