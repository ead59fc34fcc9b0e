"""Keeps the looks, the stacks and the index of regions in step with the library."""

import logging
from typing import Any

from celery import shared_task
from django.dispatch import receiver

from cbvir.accounts.signals import access_changed
from cbvir.celery import wake
from cbvir.errors import Unavailable
from cbvir.library.remembering import REVISION_OF
from cbvir.library.scope import HIDDEN
from cbvir.library.signals import images_purged, pictures_changed
from cbvir.library.stages import drain
from search.copies import groups, queueing
from search.copies.finding import COPIES
from search.copies.stacks import STACKS_REVISION
from search.looks.building import LOOKS
from search.models import Kinship, Regions, Ruling
from search.regions import building

logger = logging.getLogger(__name__)

HIDDEN.append(groups.hidden_in)
REVISION_OF.update({model._meta.db_table: STACKS_REVISION for model in (Ruling, Ruling.images.through)})


@shared_task
def read_looks() -> None:
    drain(LOOKS)


@shared_task
def find_copies() -> None:
    drain(COPIES)


@shared_task
def index_regions() -> None:
    try:
        drain(building.REGIONS)
    except Unavailable as refusal:
        logger.info("%s", refusal)


@shared_task
def sweep() -> None:
    for task in ("read_looks", "find_copies", "index_regions"):
        wake(f"search.upkeep.{task}")


@receiver(pictures_changed)
def queue(ids: list[int], **_: Any) -> None:
    queueing.queue(ids)
    building.queue(ids)
    wake("search.upkeep.read_looks")


@receiver(images_purged)
def forget(ids: list[int], **_: Any) -> None:
    queueing.unstack(ids)
    Kinship.objects.filter(image__in=ids).delete()
    Regions.objects.filter(image__in=ids).delete()


@receiver(access_changed)
def follow_sources(**_: Any) -> None:
    building.start_over()
