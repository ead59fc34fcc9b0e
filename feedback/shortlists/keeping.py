"""Making, filling and deleting shortlists. Only its owner can see or change one, whatever their role."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library.models import Image
from cbvir.library.scope import scope_for
from cbvir.text import one_line
from feedback.sessions import turns
from feedback.shortlists.models import LONGEST_NAME, Entry, Shortlist

MOST_IMAGES = 5000


def of(actor: User) -> QuerySet[Any]:
    """The current one first. Each has the `size` and `cover` of what its owner may see now."""
    entries = Entry.objects.filter(shortlist=OuterRef("pk"), image__in=scope_for(actor).images())
    size = entries.values("shortlist").annotate(count=Count("pk")).values("count")
    cover = entries.exclude(image__picture="").order_by("pk").values("image")[:1]
    own = Shortlist.objects.filter(owner=actor).order_by("-used", "-pk")
    return own.annotate(size=Coalesce(Subquery(size), 0), cover=Subquery(cover))


def own(actor: User, shortlist_id: int) -> Any:
    if shortlist := of(actor).filter(pk=shortlist_id).first():
        return shortlist
    raise NotFound("There is no such shortlist of yours.")


def images_of(shortlist: Shortlist) -> QuerySet[Image]:
    """Those that its owner may see now, in the order in which they were added."""
    visible = scope_for(shortlist.owner).images().select_related("location__source")
    return visible.filter(shortlistings__shortlist=shortlist).order_by("shortlistings__pk")


def chosen(actor: User, ids: Sequence[int]) -> list[Image]:
    """Each once, in order. An image that the actor cannot see is refused as one that does not exist."""
    ids = list(dict.fromkeys(ids))
    _require_room(len(ids))
    found = scope_for(actor).images().select_related("location__source").in_bulk(ids)
    if unknown := [pk for pk in ids if pk not in found]:
        raise Invalid("There is no image {id}.", id=unknown[0])
    return [found[pk] for pk in ids]


@transaction.atomic
def keep(actor: User, name: str, ids: Sequence[int], session_id: int | None = None) -> tuple[Shortlist, bool]:
    """Adds to the shortlist of this name. Also returns whether it had to be made."""
    actor.require(Role.VIEWER)
    shortlist, is_new = Shortlist.objects.get_or_create(owner=actor, name=one_line(name, "The name", LONGEST_NAME))
    if is_new:
        log.record(actor, "shortlist.made", shortlist)
    add(actor, shortlist.pk, ids, session_id)
    return shortlist, is_new


@transaction.atomic
def add(actor: User, shortlist_id: int, ids: Sequence[int], session_id: int | None = None) -> None:
    """The shortlist becomes the current one. Images picked in a search steer its later pages."""
    shortlist = _used(actor, shortlist_id)
    session = turns.own_session(actor, session_id) if session_id else None
    known = set(shortlist.entries.values_list("image", flat=True))
    new = [image.pk for image in chosen(actor, ids) if image.pk not in known]
    _require_room(len(known) + len(new))
    if new:
        Entry.objects.bulk_create(Entry(shortlist=shortlist, image_id=pk, session=session) for pk in new)
        log.record(actor, "shortlist.added", shortlist, images=new)


@transaction.atomic
def remove(actor: User, shortlist_id: int, ids: Sequence[int]) -> None:
    shortlist = _used(actor, shortlist_id)
    if gone := sorted(set(ids).intersection(shortlist.entries.values_list("image", flat=True))):
        shortlist.entries.filter(image__in=gone).delete()
        log.record(actor, "shortlist.removed", shortlist, images=gone)


@transaction.atomic
def rename(actor: User, shortlist_id: int, name: str) -> None:
    shortlist, name = _used(actor, shortlist_id), one_line(name, "The name", LONGEST_NAME)
    if actor.shortlists.exclude(pk=shortlist.pk).filter(name=name).exists():
        raise Conflict("You already have a shortlist called “{name}”.", name=name)
    shortlist.name = name
    shortlist.save(update_fields=["name"])
    log.record(actor, "shortlist.renamed", shortlist)


@transaction.atomic
def delete(actor: User, shortlist_id: int) -> None:
    """Its links stop working."""
    shortlist = own(actor, shortlist_id)
    log.record(actor, "shortlist.deleted", shortlist)
    shortlist.delete()


def _used(actor: User, shortlist_id: int) -> Shortlist:
    """The update also locks the row, so that two requests for one shortlist take turns."""
    Shortlist.objects.filter(pk=shortlist_id, owner=actor).update(used=timezone.now())
    return own(actor, shortlist_id)


def _require_room(count: int) -> None:
    if count > MOST_IMAGES:
        raise Invalid(
            "That makes {count} pictures, and a shortlist or a download holds {most} at most.",
            count=count,
            most=MOST_IMAGES,
        )
