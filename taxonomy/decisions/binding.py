"""Holds a category's sessions together while a decision about it stands, so that its id keeps its meaning."""

from collections.abc import Collection, Iterable

from django.db.models import CharField, Exists, OuterRef, Value
from django.db.models.functions import Cast, Concat

from cbvir.text import fold_name
from feedback import standing
from feedback.models import Session
from taxonomy import anchors, rows
from taxonomy.models import Backing, Category, Decision, Pin, Poll


def bind(categories: Collection[int]) -> None:
    for batch in rows.batches(categories):
        chosen = Category.objects.filter(pk__in=batch)
        chosen.filter(anchor="").update(anchor=Concat(Value(anchors.OF_CATEGORY), Cast("pk", CharField())))
        announce(Poll.objects.filter(category__in=chosen.filter(is_kept=False)).values_list("pk", flat=True))
        chosen.update(is_kept=True)
        # A category that has faded still lists its last sessions, which may back another by now.
        elsewhere = Backing.objects.filter(session=OuterRef("session"), category__is_backed=True).exclude(
            pk=OuterRef("pk")
        )
        loose = Backing.objects.filter(~Exists(elsewhere), category__in=batch, session__pin=None, session__poll=None)
        homes = dict(loose.values_list("session", "category"))
        Pin.objects.bulk_create(Pin(session_id=session, category_id=category) for session, category in homes.items())
        announce(homes)


def release(categories: Collection[int]) -> None:
    """Lets go of those that no standing decision involves any more."""
    standing_decisions = Decision.objects.filter(undone=None, categories=OuterRef("pk"))
    for batch in rows.batches(categories):
        free = Category.objects.filter(~Exists(standing_decisions), pk__in=batch)
        withdrawn = free.filter(verdict=Category.Verdict.WITHDRAWN)
        asked_about = Pin.objects.filter(is_lasting=True).exclude(category__in=withdrawn).values("category")
        pins = Pin.objects.filter(category__in=free.exclude(pk__in=asked_about))
        announce(pins.values_list("pk", flat=True))
        announce(Poll.objects.filter(category__in=free).values_list("pk", flat=True))
        pins.delete()
        free.update(is_kept=False)
        withdrawn.update(anchor="")


def pin(session: Session, category: Category) -> None:
    """Ties a new session to the approved category that it asks about, whatever that is later called."""
    Pin.objects.create(session=session, category=category, is_lasting=True)


def announce(sessions: Iterable[int]) -> None:
    for batch in rows.batches(list(sessions)):
        standing.announce(*batch)


def announce_labelled(names: Iterable[str]) -> None:
    """Sessions with one of these labels may now mean another category."""
    if folded := {fold_name(name) for name in names if name}:
        loose = Session.objects.teaching().filter(pin=None, poll=None).exclude(label="")
        announce(pk for pk, label in loose.values_list("pk", "label") if fold_name(label) in folded)
