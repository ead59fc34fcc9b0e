"""Brings images in line with the standing corrections, in short transactions that any process may go on with."""

from collections import defaultdict

from django.db import transaction

from cbvir import revisions
from cbvir.library.corrections import fields
from cbvir.library.ingest.records import searchable_words
from cbvir.library.models import LIBRARY_REVISION, Change, Correction, Image

BATCH = 500


def catch_up() -> None:
    unfinished = Correction.objects.filter(reached__isnull=False)
    while unfinished.exists():
        with transaction.atomic():
            revision = revisions.advance(LIBRARY_REVISION)  # its lock keeps a rescan from the same rows meanwhile
            if correction := unfinished.select_for_update().order_by("pk").first():
                later = correction.changes.filter(image__gt=correction.reached or 0).order_by("image_id")
                ids = list(later.values_list("image", flat=True).distinct()[:BATCH])
                _refresh(ids, revision)
                correction.reached = ids[-1] if len(ids) == BATCH else None
                correction.save(update_fields=["reached"])


def _refresh(ids: list[int], revision: int) -> None:
    corrections: dict[int, dict[str, str]] = defaultdict(dict)
    standing = Change.objects.filter(image__in=ids, correction__state=Correction.State.STANDING)
    for change in standing.order_by("correction__made"):
        corrections[change.image_id][change.field] = change.after
        if change.follows_file:
            del corrections[change.image_id][change.field]
    images = list(Image.objects.filter(pk__in=ids, location__isnull=False).select_related("location"))
    for image in images:
        image.overlay(corrections[image.pk])
        image.words, image.revision = searchable_words(image, image.path), revision
    # An upsert, since `bulk_update` builds a CASE for each field of each row.
    columns = [*fields.LABELS, "corrections", "in_file", "words", "revision"]
    Image.objects.bulk_create(images, update_conflicts=True, unique_fields=["id"], update_fields=columns)
