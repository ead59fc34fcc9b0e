"""Images and sources as plain data, and what an ingest changed."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Case, Count, QuerySet, When
from django.urls import reverse

from cbvir.library import problems, remembering
from cbvir.library.kinds import REMOTE
from cbvir.library.models import Image, Source

FIELDS = (
    *("width", "height", "caption", "keywords", "title", "creator", "credit", "rights", "reference", "place", "rating"),
    *("format", "size", "checksum", "note", "encoding_guessed"),
)


def image_data(image: Image) -> dict[str, Any]:
    return {
        "id": image.pk,
        "path": image.path,
        "source": image.location.source.name,
        **{name: getattr(image, name) for name in FIELDS},
        "taken": image.date or None,
        "corrected": sorted(image.corrections),
        "missing": image.state == Image.State.MISSING,
    }


def linked_image_data(image: Image) -> dict[str, Any]:
    links = {name: reverse(f"library:{name}", args=[image.pk]) for name in ("preview", "original")}
    page = reverse("library:image", args=[image.pk])
    return image_data(image) | {"thumbnail": image.thumbnail_url, "page": page} | links


def counted_sources() -> QuerySet[Source]:
    states = remembering.listed(Image.objects.values_list("location__source", "state").annotate(Count("pk")))
    failed = problems.failed_files().order_by().values_list("source").annotate(Count("pk"))

    def by_source(counts: Iterable[tuple[int, int]]) -> Case:
        return Case(*(When(pk=source, then=count) for source, count in counts), default=0)

    counts = {
        state.value: by_source((source, count) for source, own, count in states if own == state)
        for state in (Image.State.PRESENT, Image.State.MISSING)
    }
    sources = Source.objects.select_related("collection", "remote").prefetch_related("rules")
    return sources.annotate(**counts, failed=by_source(failed)).order_by("name")


def source_data(source: Source) -> dict[str, Any]:
    """Of one of the `counted_sources`."""
    names = ("id", "name", "kind", "root", "scanned", "notices", "present", "missing", "failed")
    return {name: getattr(source, name) for name in names} | {
        "collection": source.collection.name,
        "rules": {rule.folder: rule.treatment for rule in source.rules.all()},
        "allowed_hosts": source.remote.allowed_hosts if source.kind == REMOTE else [],
    }


class Standing(NamedTuple):
    source: int
    path: str
    state: str
    edition: int


def snapshot() -> dict[int, Standing]:
    images = Image.objects.filter(state__in=[Image.State.PRESENT, Image.State.MISSING])
    rows = images.values_list("pk", "location__source", "location__path", "state", "edition")
    return {row[0]: Standing._make(row[1:]) for row in rows.iterator(5000)}


def changes(source: Source, before: dict[int, Standing]) -> dict[str, Any]:
    """By comparing snapshots, since a server may have done any part of the work."""
    counts = dict.fromkeys(("added", "updated", "moved", "missing", "returned"), 0)
    for pk, now in snapshot().items():
        if now.source != source.pk or now == (was := before.get(pk)):
            continue
        if was is None:
            counts["added"] += 1
            continue
        counts["updated"] += now.edition != was.edition
        counts["moved"] += (now.source, now.path) != (was.source, was.path)
        counts["missing" if now.state == Image.State.MISSING else "returned"] += now.state != was.state
    source.refresh_from_db()
    return counts | {"skipped": problems.skipped_by_type(source.locations.all()), "problems": problems.listed(source)}
