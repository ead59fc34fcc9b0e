"""Reads new files' headers, so that names and captions are searchable first, and gives each file its image."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.db import transaction
from django.utils.translation import gettext_noop

from cbvir import leases, revisions
from cbvir.celery import wake
from cbvir.library import reading, thumbnails
from cbvir.library.ingest import identity, records, turns
from cbvir.library.kinds import original_of
from cbvir.library.models import LIBRARY_REVISION, Image, Location
from cbvir.library.reading import Failure, Header, Rendering
from cbvir.library.signals import pictures_changed
from cbvir.models import Lease

Result = TypeVar("Result")
Step = Location.Step

BATCHES = {Step.CHANGED: 100, Step.NEW: 200, Step.UNSURE: 32}


class Describing:
    title = gettext_noop("Reading names and captions")

    def pending(self) -> int:
        return identity.waiting().count()

    def step(self) -> int:
        if not identity.waiting().exists():
            return 0
        with turns.turn() as lease:
            assert lease
            if turns.awaiting_scan().exists() or not (files := _next_batch()):
                return 0
            _describe(files, lease)
        wake("cbvir.library.tasks.decode")
        return len(files)

    def notice(self) -> str:
        return ""


def _next_batch() -> list[Location]:
    for step, count in BATCHES.items():
        for pace in (Image.Pace.FIRST, Image.Pace.NORMAL):
            files = identity.waiting().filter(step=step, pace=pace).prefetch_related("source").order_by("pk")
            if batch := list(files[:count]):
                return batch
    return []


def _read(files: Iterable[Location], reader: Callable[..., Result], *arguments: Any) -> dict[int, Result | Failure]:
    futures = {file.pk: reading.INGEST.submit(reader, original_of(file), *arguments) for file in files}
    return {pk: reading.outcome(future) for pk, future in futures.items()}


def _describe(files: list[Location], lease: Lease) -> None:
    outcomes = _read(files, reading.header)
    headers = {file: header for file in files if isinstance(header := outcomes[file.pk], Header)}
    any_loose = identity.any_loose()
    closer_looks: dict[int, Any] = {}
    if files[0].step == Step.UNSURE:
        closer_looks = _read(headers, reading.rendering, thumbnails.LONGEST_SIDE)
    elif any_loose:
        closer_looks = _read((file for file in headers if _needs_checksum(file, headers[file])), reading.checksum)
    edits = {
        file: identity.edited(file, header, look)
        for file, header in headers.items()
        if isinstance(look := closer_looks.get(file.pk), Rendering)
    }
    with transaction.atomic():
        revision = revisions.advance(LIBRARY_REVISION)
        if not leases.is_held(lease):
            return
        for file in Location.objects.filter(pk__in=outcomes).order_by("pk"):  # afresh: one may have been paused
            header, look = outcomes[file.pk], closer_looks.get(file.pk, "")
            if isinstance(header, Failure):
                records.fail(file, header, revision)
            elif isinstance(look, Failure):
                records.fail(file, look, revision)
            elif isinstance(look, Rendering):
                _place_by_pixels(file, header, look, edits[file], revision)
            elif any_loose:
                _place_by_bytes(file, header, look, revision)
            else:
                records.attach(file, header, revision)
        identity.settle()


def _needs_checksum(file: Location, header: Header) -> bool:
    """Not if only its sidecar has changed."""
    twins = identity.twins(file, header)
    return bool(twins) and not (file.stamp and (twins[0].location.stamp, twins[0].path) == (file.stamp, file.path))


def _place_by_bytes(file: Location, header: Header, checksum: str, revision: int) -> None:
    if twins := identity.twins(file, header, checksum):
        records.attach(file, header, revision, twins[0])
    elif file.step == Step.CHANGED or identity.may_be_edit(file, header):
        Location.objects.filter(pk=file.pk).update(step=file.step + 1)
    else:
        records.attach(file, header, revision)


def _place_by_pixels(file: Location, header: Header, rendering: Rendering, edit: Image | None, revision: int) -> None:
    picture = thumbnails.store(rendering.jpeg)
    unclaimed = Image.objects.filter(location__presence=Location.Presence.GONE)
    known = identity.same_pixels(file, picture) or (edit and unclaimed.filter(pk=edit.pk).first())
    before = known.picture if known else ""
    image = records.attach(file, header, revision, known, **records.decoded_fields(rendering, picture))
    if picture != before:
        thumbnails.release([before])
        pictures_changed.send(Image, ids=[image.pk])


DESCRIBING = Describing()
