"""Past decisions, and taking one back."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from cbvir import log
from cbvir.accounts.models import OPERATOR, Role, User
from cbvir.errors import Conflict, NotFound
from cbvir.library.scope import scope_for
from taxonomy import queries
from taxonomy.decisions import binding, cells, filling
from taxonomy.decisions.draft import conclude
from taxonomy.models import Category, Decision
from taxonomy.pipeline import settling


def history(actor: User, category: Category | None = None) -> QuerySet[Decision]:
    """Newest first, without those that involve a category which is hidden from this curator."""
    actor.require(Role.CURATOR)
    decisions = category.decisions.all() if category else Decision.objects.all()
    if scope_for(actor).filters:
        hidden = Category.objects.filter(decisions=OuterRef("pk")).exclude(pk__in=queries.known(actor))
        decisions = decisions.exclude(Exists(hidden))
    return decisions.select_related("actor", "undone_by", "person").defer("before").order_by("-pk")


def described(decision: Decision) -> dict[str, Any]:
    return {
        "id": decision.pk,
        "time": decision.time,
        "by": (decision.actor or OPERATOR).name,
        "action": decision.action,
        "summary": f"{decision.person.name}: {decision.summary}" if decision.person else decision.summary,
        "undone": decision.undone,
        "undone_by": (decision.undone_by or OPERATOR).name if decision.undone else None,
    }


@transaction.atomic
def undo(actor: User, decision_id: int) -> Decision:
    """Any decision can be undone, unless a later one that stands has changed the same thing or builds on it."""
    actor.require(Role.CURATOR)
    settling.lock()
    filling.finish()
    if not (decision := history(actor).filter(pk=decision_id).first()):
        raise NotFound("There is no decision {decision_id}.", decision_id=decision_id)
    if decision.undone:
        raise Conflict("Decision {decision} is already undone.", decision=decision.pk)
    if later := _in_the_way(decision):
        what = f" ({later.summary})" if history(actor).filter(pk=later.pk).exists() else ""
        raise Conflict(
            "Decision {later}{what} came later and builds on this one. Undo that first.", later=later.pk, what=what
        )
    decision.undone, decision.undone_by_id = timezone.now(), actor.pk
    decision.save(update_fields=["undone", "undone_by"])
    _, touched = cells.exchange(decision.before)
    binding.release(list(decision.categories.values_list("pk", flat=True)))
    log.record(actor, "decision.undone", decision)
    conclude(actor, touched)
    return decision


def _in_the_way(decision: Decision) -> Decision | None:
    related = Q(person=decision.person) if decision.person else Q(categories__in=decision.categories.all())
    since = Decision.objects.filter(related, pk__gt=decision.pk, undone=None).values("pk")
    # What it created or restored would go again, from under any decision that involves it.
    fields = decision.before.get(cells.FIELDS, {})
    verdicts = {int(key.partition(":")[0]): value for key, value in fields.items() if key.endswith(":verdict")}
    leaving = {category for category, verdict in verdicts.items() if verdict not in ("", Category.Verdict.APPROVED)}
    for later in Decision.objects.filter(pk__in=since).order_by("-pk").iterator(20):
        same_cells = any(
            not own.keys().isdisjoint(later.before.get(table, ())) for table, own in decision.before.items()
        )
        if same_cells or leaving.intersection(later.categories.values_list("pk", flat=True)):
            return later
    return None
