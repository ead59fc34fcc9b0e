from typing import Any

from django.dispatch import receiver

from cbvir import log
from cbvir.accounts.models import User
from cbvir.accounts.signals import person_erased
from cbvir.library.signals import images_purged
from cbvir.models import Event
from feedback.shortlists.models import Entry, SavedSearch, Shortlist


@receiver(person_erased)
def forget_what_was_kept(user: User, **_: Any) -> None:
    Shortlist.objects.filter(owner=user).delete()
    SavedSearch.objects.filter(session__user=user).delete()
    log.redact(Event.objects.filter(actor=user, subject_type=Shortlist._meta.label_lower))


@receiver(images_purged)
def forget_entries(ids: list[int], **_: Any) -> None:
    Entry.objects.filter(image__in=ids).delete()
