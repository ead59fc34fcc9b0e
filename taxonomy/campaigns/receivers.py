from typing import Any

from django.dispatch import receiver

from cbvir import log
from cbvir.accounts import people
from cbvir.accounts.models import User
from cbvir.accounts.signals import person_erased
from cbvir.models import Event
from taxonomy.campaigns.models import FLAGGED, Flag, ModelVoter

people.NOT_PEOPLE.append(ModelVoter.ids)


@receiver(person_erased)
def forget_notes(user: User, **_: Any) -> None:
    Flag.objects.filter(user=user).update(note="")
    log.redact(Event.objects.filter(actor=user, action=FLAGGED))
