"""What the searches do when something changes in the rooms below."""

from typing import Any

from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast
from django.dispatch import receiver

from cbvir import log
from cbvir.accounts.models import User
from cbvir.accounts.signals import person_erased
from cbvir.models import Event
from feedback import copies, standing
from feedback.models import Session, Upload
from feedback.sessions import uploads
from search.models import Ruling
from search.signals import duplicates_hidden, duplicates_restored, stacks_changed


@receiver(stacks_changed)
def count_again(ids: list[int], **_: Any) -> None:
    if sessions := set(Session.objects.teaching().filter(marks__image__in=ids).values_list("pk", flat=True)):
        standing.announce(*sessions)


@receiver(duplicates_hidden)
def carry_marks(actor: User, ruling: Ruling, kept: int, hidden: list[int], **_: Any) -> None:
    copies.carry_marks(actor, ruling, kept, hidden)


@receiver(duplicates_restored)
def take_marks_back(actor: User, ruling: Ruling, **_: Any) -> None:
    copies.take_marks_back(actor, ruling)


@receiver(person_erased)
def forget_what_was_asked(user: User, **_: Any) -> None:
    """The marks and labels that teach the library stay."""
    own = Session.objects.filter(user=user)
    teaching = own.teaching()
    untaught = own.published().exclude(pk__in=teaching)
    log.redact(_events_of(untaught))
    log.redact(_events_of(teaching).filter(action__in=["session.started", "session.revised"]))
    standing.announce(*teaching.values_list("pk", flat=True))
    teaching.update(text="", filters={}, pictures=[], palette=[], layout=[])
    untaught.delete()
    uploads.delete(Upload.objects.filter(user=user))


def _events_of(sessions: QuerySet[Session]) -> QuerySet[Event]:
    ids = sessions.annotate(as_text=Cast("pk", CharField())).values("as_text")
    return Event.objects.filter(subject_type=Session._meta.label_lower, subject_id__in=ids)
