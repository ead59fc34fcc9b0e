"""Turning the index of regions on for a collection, and the stage that builds it."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext_noop

from cbvir import leases, log, priority, revisions
from cbvir.accounts.models import Collection, Role, User
from cbvir.celery import wake
from cbvir.library.models import LIBRARY_REVISION, Image
from search import index, recipes
from search.building import fetch_encoder, thumbnail_of
from search.models import RegionIndex, Regions
from search.regions import codes
from search.regions.store import REGIONS_DROPPED, REGIONS_REVISION

BATCH = 16
QUEUED_AT_ONCE = 2000


@transaction.atomic
def turn(actor: User, collection: Collection, *, on: bool) -> None:
    """Turning it off frees the space, and turning it on again builds it anew."""
    actor.require(Role.ADMIN)
    if on:
        RegionIndex.objects.get_or_create(collection=collection)
    else:
        RegionIndex.objects.filter(collection=collection).delete()
    log.record(actor, "regions.turned", collection, on=on)
    start_over()


def start_over() -> None:
    """Drops what is no longer wanted, and looks again for what is lacking."""
    if Regions.objects.exclude(image__in=_wanted()).delete()[0]:
        revisions.advance(REGIONS_DROPPED)
    if RegionIndex.objects.update(queued_up_to=0):
        wake("search.upkeep.index_regions")


def queue(ids: Sequence[int]) -> None:
    recipe = recipes.active_model()
    Regions.objects.bulk_create(
        [Regions(recipe=recipe, image_id=pk) for pk in _wanted().filter(pk__in=ids).values_list("pk", flat=True)],
        update_conflicts=True,
        unique_fields=["recipe", "image"],
        update_fields=["pending", "lease"],
    )


def states(actor: User) -> list[dict[str, Any]]:
    """For each collection, whether it is on and how far it has come."""
    actor.require(Role.ADMIN)
    on = set(RegionIndex.objects.values_list("collection", flat=True))
    present = Image.objects.filter(state=Image.State.PRESENT).values_list("location__source__collection")
    counts = present.annotate(Count("pk", distinct=True), done=Count("regions", filter=Q(regions__revision__gt=0)))
    by_collection = {collection: {"images": images, "indexed": done} for collection, images, done in counts}
    return [
        {"id": row.pk, "name": row.name, "on": row.pk in on} | by_collection.get(row.pk, {"images": 0, "indexed": 0})
        for row in Collection.objects.order_by("name")
    ]


def _wanted() -> QuerySet[Image]:
    on = RegionIndex.objects.values("collection")
    return Image.objects.filter(location__source__collection__in=on).exclude(picture="")


def _unqueued() -> QuerySet[RegionIndex]:
    return RegionIndex.objects.exclude(recipe=recipes.active_model(), queued_up_to=None)


def _waiting() -> QuerySet[Regions]:
    waiting = Regions.objects.filter(recipe=recipes.active_model(), pending=True)
    return waiting.exclude(image__pace=Image.Pace.PAUSED)


class Building:
    title = gettext_noop("Indexing regions")

    def pending(self) -> int:
        return _waiting().count() + _unqueued().count()

    def step(self) -> int:
        """Whole pictures come first: they make an image searchable at all."""
        if _unqueued().exists():
            _queue_more()
            return 1
        if not _waiting().exists():
            return 0
        encoder = fetch_encoder(recipes.active_model())
        if index.is_filling():
            return 0
        with leases.claimed(_waiting().select_related("image").order_by("pk"), BATCH) as batch:
            if batch:
                _fill(batch, encoder)
            return len(batch)

    def notice(self) -> str:
        return ""


@transaction.atomic
def _queue_more() -> None:
    revisions.advance(LIBRARY_REVISION)  # its lock keeps a thumbnail from arriving unseen meanwhile
    recipe = recipes.active_model()
    for setting in _unqueued().select_for_update(of=["self"])[:1]:
        after = setting.queued_up_to if setting.recipe == recipe else 0
        images = _wanted().filter(location__source__collection=setting.pk, pk__gt=after or 0).order_by("pk")
        ids = list(images.values_list("pk", flat=True)[:QUEUED_AT_ONCE])
        Regions.objects.bulk_create([Regions(recipe=recipe, image_id=pk) for pk in ids], ignore_conflicts=True)
        setting.recipe, setting.queued_up_to = recipe, ids[-1] if len(ids) == QUEUED_AT_ONCE else None
        setting.save()


def _fill(batch: list[Regions], encoder: codes.Sees) -> None:
    pictures = {row: picture for row in batch if (picture := thumbnail_of(row))}
    found = list(priority.giving_way(codes.of_pictures, encoder, list(pictures.values()))) if pictures else []
    with transaction.atomic():
        revision = revisions.advance(REGIONS_REVISION)
        for row, code in zip(pictures, found, strict=True):
            # A picture that changed meanwhile was queued again, which cleared the lease.
            claimed = Regions.objects.filter(pk=row.pk, lease=row.lease)
            claimed.update(data=code.tobytes(), pending=False, lease=None, revision=revision)


REGIONS = Building()
