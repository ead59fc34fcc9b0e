"""Takes images out of their stacks, to be compared again or for good."""

from collections.abc import Sequence

from more_itertools import sliced

from cbvir import revisions
from search.copies.stacks import STACKS_REVISION
from search.models import Kinship
from search.signals import stacks_changed

BATCH = 2000


def queue(ids: Sequence[int]) -> None:
    for batch in sliced(ids, BATCH):
        unstack(batch)
        Kinship.objects.bulk_create(
            [Kinship(image_id=image) for image in batch],
            update_conflicts=True,
            unique_fields=["image"],
            update_fields=["pending", "group"],
        )


def unstack(ids: Sequence[int]) -> None:
    stacked = Kinship.objects.filter(image__in=ids, stack__isnull=False)
    if leaving := list(stacked.values_list("image", flat=True)):
        stacked.update(stack=None)
        changed(leaving)


def changed(ids: Sequence[int]) -> None:
    revisions.advance(STACKS_REVISION)
    stacks_changed.send(Kinship, ids=ids)
