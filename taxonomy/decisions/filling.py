"""Writes an import's members after its decision, in short transactions that any process may go on with."""

from collections.abc import Iterable, Iterator, Mapping

from django.db import transaction
from django.db.models import QuerySet

from taxonomy import rows
from taxonomy.decisions import cells
from taxonomy.models import Decision
from taxonomy.pipeline import settling

UNDER_WAY, DONE = "importing", "imported"


def promise(decision: Decision, members: Mapping[int, Iterable[int]]) -> None:
    """By category, images that have no ruling there. The cells for the undo are also the list of what to write."""
    if keys := [f"{category}:{image}" for category, images in members.items() for image in images]:
        decision.action, decision.before[cells.RULINGS] = UNDER_WAY, dict.fromkeys(keys)
        decision.save()


def waiting() -> QuerySet[Decision]:
    return Decision.objects.filter(action=UNDER_WAY)


def finish() -> None:
    """Every later decision calls this first, so that none sees half an import."""
    for decision in waiting():
        unfinished = waiting().filter(pk=decision.pk)
        for part in rows.in_turns(_parts(decision.before[cells.RULINGS])):
            with transaction.atomic():
                settling.lock()
                if not unfinished.exists():
                    break
                _, touched = cells.exchange({cells.RULINGS: dict.fromkeys(part, (True, True, decision.pk))})
                settling.settle(touched)
        unfinished.update(action=DONE)


def _parts(keys: Iterable[str]) -> Iterator[list[str]]:
    part, categories = list[str](), set[str]()
    for key in sorted(keys):
        part.append(key)
        categories.add(key.partition(":")[0])
        if len(part) == rows.MOST_PARAMETERS or len(categories) == settling.MOST_CATEGORIES:
            yield part
            part, categories = [], set()
    if part:
        yield part
