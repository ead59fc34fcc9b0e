"""Appends human acts to the log, inside the transaction that carries them out."""

from typing import Any

from django.db.models import Model, QuerySet

from cbvir.accounts.models import User
from cbvir.models import Event


def event(actor: User, action: str, subject: Model, **data: Any) -> Event:
    """Unsaved, for `bulk_create`."""
    return Event(
        actor_id=actor.pk, action=action, subject_type=subject._meta.label_lower, subject_id=str(subject.pk), data=data
    )


def record(actor: User, action: str, subject: Model, **data: Any) -> Event:
    entry = event(actor, action, subject, **data)
    entry.save()
    return entry


def redact(events: QuerySet[Event]) -> None:
    """Empties their data. The one exception to appending: what an erased person typed must go."""
    QuerySet.update(events, data={})


def history(subject: Model) -> QuerySet[Event]:
    return Event.objects.filter(subject_type=subject._meta.label_lower, subject_id=str(subject.pk)).order_by("id")
