"""The one decode of each original, into its thumbnail."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from cbvir import leases, revisions
from cbvir.errors import Unavailable
from cbvir.library import disk, reading, thumbnails
from cbvir.library.ingest import records
from cbvir.library.kinds import original_of
from cbvir.library.models import LIBRARY_REVISION, Image, Location
from cbvir.library.reading import Failure, Rendering
from cbvir.library.signals import pictures_changed

BATCH = 48
REPLACED = Failure("The file changed while it was being read. The next rescan takes it up.")


class Decoding:
    title = gettext_noop("Making thumbnails")

    def pending(self) -> int:
        return _waiting().count()

    def step(self) -> int:
        if self.notice():
            raise Unavailable(self.notice())
        for pace in (Image.Pace.FIRST, Image.Pace.NORMAL):
            with leases.claimed(_waiting().filter(pace=pace).select_related("location__source"), BATCH) as batch:
                if batch:
                    _decode(batch)
                    return len(batch)
        return 0

    def notice(self) -> str:
        return disk.shortage() if _waiting().exists() else ""


def _waiting() -> QuerySet[Image]:
    undecoded = Image.objects.filter(picture="", state=Image.State.PRESENT, location__presence=Location.Presence.HERE)
    return (
        undecoded.filter(location__fetch_at=None, location__problem="").exclude(pace=Image.Pace.PAUSED).order_by("pk")
    )


def _decode(batch: list[Image]) -> None:
    futures = [
        reading.INGEST.submit(reading.rendering, original_of(image.location), thumbnails.LONGEST_SIDE)
        for image in batch
    ]
    results: dict[Image, dict[str, str] | Failure] = {}
    for image, future in zip(batch, futures, strict=True):
        result = reading.outcome(future)
        if isinstance(result, Failure):
            results[image] = result
        elif is_of(image, result):
            results[image] = records.decoded_fields(result, thumbnails.store(result.jpeg))
        else:
            results[image] = REPLACED
    with transaction.atomic():
        revision, changed = revisions.advance(LIBRARY_REVISION), []
        for image, fields in results.items():
            if isinstance(fields, Failure):
                records.fail(image.location, fields, revision)
            # An image that moved or was purged meanwhile has lost its lease.
            elif Image.objects.filter(pk=image.pk, lease=image.lease).update(lease=None, revision=revision, **fields):
                changed.append(image.pk)
        if changed:
            pictures_changed.send(Image, ids=changed)


def is_of(image: Image, rendering: Rendering) -> bool:
    """False if another file has taken the original's place since the last scan."""
    return image.sample == rendering.sample and image.checksum in ("", rendering.checksum)


DECODING = Decoding()
