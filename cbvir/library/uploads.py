"""Files that members send. They are kept in the library's storage, in one source for each collection."""

import hashlib
import uuid
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from django.core.files import File as StorableFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from cbvir import log, revisions
from cbvir.accounts.models import Collection, Role, User, first_collection
from cbvir.errors import Conflict, Invalid, Unavailable
from cbvir.library import disk, paths, reading, rules, sources, thumbnails
from cbvir.library.ingest import records, turns
from cbvir.library.kinds import FOLDER, UPLOADS, original_of
from cbvir.library.kinds.folder import File
from cbvir.library.models import LIBRARY_REVISION, Image, Item, Location, Source
from cbvir.library.reading import Failure, Header, Rendering
from cbvir.library.scope import collections_for, scope_for
from cbvir.library.signals import pictures_changed
from cbvir.text import fold

MOST_BYTES = 500_000_000


@dataclass(frozen=True)
class Outcome:
    status: Literal["added", "duplicate", "refused"]
    image: Image | None = None
    reason: str = ""


def destinations(actor: User) -> list[Collection]:
    actor.require(Role.MEMBER)
    first_collection()
    return list(collections_for(actor).order_by("pk"))


def destination(actor: User, collection: str) -> Collection:
    """Who may see several must say which, so that nothing private lands in an open one."""
    choices = destinations(actor)
    chosen = [choice for choice in choices if fold(collection) in ("", fold(choice.name))]
    if len(chosen) != 1:
        names = ", ".join(choice.name for choice in choices)
        if not choices:
            raise Invalid("No collection is open to you.")
        raise Invalid("Name the collection to upload to: {names}.", names=names)
    return chosen[0]


def upload(actor: User, collection: Collection, file: "UploadedFile[Any]", *, keep_duplicate: bool = False) -> Outcome:
    """The file is decoded first, so that one which cannot be used leaves nothing behind."""
    if collection not in destinations(actor):
        raise Invalid("That collection is not open to you.")
    if shortage := disk.shortage():
        raise Unavailable(shortage)
    if (file.size or 0) > MOST_BYTES:
        return Outcome("refused", reason=f"The file is larger than {MOST_BYTES / 1e6:,.0f} MB, which is the limit.")
    with TemporaryDirectory() as folder:
        copy, digest = File(Path(folder), "upload"), hashlib.sha256()
        with (copy.root / copy.name).open("wb") as written:
            for chunk in file.chunks():
                written.write(chunk)
                digest.update(chunk)
        with copy.open() as content:
            if not keep_duplicate and (twin := _twin(actor, reading.sample_of(content), digest.hexdigest())):
                return Outcome("duplicate", twin)
            read = reading.outcome(reading.UPLOADS.submit(reading.inspection, copy, thumbnails.LONGEST_SIDE))
            if isinstance(read, Failure):
                return Outcome("refused", reason=read.reason)
            name = f"uploads/{timezone.now():%Y-%m-%d}/{uuid.uuid4().hex}.{read[0].description.format.lower()}"
            address = default_storage.save(name, StorableFile(content))
    outcome = None
    try:
        outcome = _add(actor, collection, paths.segment(file.name or ""), address, *read, keep_duplicate)
        return outcome
    finally:
        if not outcome or outcome.status != "added":  # it never became an original
            default_storage.delete(address)


def _twin(actor: User, sample: str, checksum: str) -> Image | None:
    """Only among the images that the uploader sees: a hidden twin must not be given away."""
    for image in scope_for(actor).images().filter(sample=sample).select_related("location__source").order_by("pk"):
        if checksum == (image.checksum or _checksum_before_decoding(image.location)):
            return image
    return None


def _checksum_before_decoding(file: Location) -> str:
    try:
        return reading.checksum(original_of(file)) if file.source.kind == FOLDER else ""
    except OSError:
        return ""


@transaction.atomic
def _add(
    actor: User, collection: Collection, name: str, address: str, header: Header, look: Rendering, keep_duplicate: bool
) -> Outcome:
    revision = revisions.advance(LIBRARY_REVISION)
    if not keep_duplicate and (twin := _twin(actor, look.sample, look.checksum)):  # sent twice at once
        return Outcome("duplicate", twin)
    source = _source_in(collection)
    path = paths.Namer(lambda path: source.items.filter(path=path).exists()).free(f"{timezone.now():%Y-%m-%d}/{name}")
    if not rules.excluded(source).isdisjoint(paths.folders_of(path)):
        raise Conflict("An admin has turned uploads to {collection} off.", collection=collection)
    Item.objects.create(source=source, path=path, address=address)
    pace = rules.pace_of(path, rules.paces(source))
    file = Location.objects.create(source=source, path=path, address=address, stem=paths.stem_of(path), pace=pace)
    image = records.attach(file, header, revision, None, **records.decoded_fields(look, thumbnails.store(look.jpeg)))
    turns.ask_for_scan(turns.awaiting_scan().filter(pk=source.pk))  # one that is under way may have missed it
    pictures_changed.send(Image, ids=[image.pk])
    log.record(actor, "image.uploaded", image)
    return Outcome("added", image)


def _source_in(collection: Collection) -> Source:
    found = Source.objects.select_for_update().filter(kind=UPLOADS, collection=collection).order_by("pk").first()
    return found or Source.objects.create(name=sources.free_name("Uploads"), kind=UPLOADS, collection=collection)
