"""Named releases. Each is a gzipped file of JSON lines: the concepts on the first, then a line for each picture.

The file repeats all that an export needs, so that nothing which happens to the library later can change one.
"""

import gzip
import json
import tempfile
import uuid
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from cbvir import leases, log, revisions
from cbvir.accounts.models import OPERATOR, Role, User
from cbvir.errors import Conflict, NotFound, Unavailable
from cbvir.library.models import Image, Source
from cbvir.library.scope import hidden_collections
from cbvir.text import fold, one_line
from taxonomy import backlog, queries
from taxonomy.exchange import live
from taxonomy.exchange.models import LONGEST_NAME, LONGEST_NOTE, Release
from taxonomy.exchange.records import Concept, Filing, Picture, Snapshot
from taxonomy.exchange.selection import narrowed
from taxonomy.models import TAXONOMY_REVISION

ATTEMPTS = 3


def listed(actor: User) -> QuerySet[Release]:
    actor.require(Role.CURATOR)
    return Release.objects.order_by("-pk")


def described(release: Release) -> dict[str, str]:
    return {"name": release.name, "note": release.note, "created": release.created.isoformat(timespec="seconds")}


def create(actor: User, name: str, note: str = "") -> Release:
    """It holds the whole library, whoever makes it. Each export shows what its reader may see."""
    actor.require(Role.CURATOR)
    name, note = one_line(name, "The name", LONGEST_NAME), one_line(note, "The note", LONGEST_NOTE, required=False)
    release, taken = Release(name=name, key=fold(name), note=note), f'There is already a release called "{name}".'
    if Release.objects.filter(key=release.key).exists():
        raise Conflict(taken)
    backlog.wait_for_the_worker()
    with tempfile.TemporaryFile() as staged:
        _freeze(staged)
        release.file.save(f"{uuid.uuid4().hex}.jsonl.gz", File(staged), save=False)
    try:
        with transaction.atomic():
            release.save()
            log.record(actor, "release.created", release, name=name)
    except IntegrityError as error:
        release.file.delete(save=False)
        raise Conflict(taken) from error
    return release


@transaction.atomic
def delete(actor: User, name: str) -> None:
    """For admins only, since others may cite it, and it may hold what a curator cannot see."""
    actor.require(Role.ADMIN)
    release = _named(actor, name)
    log.record(actor, "release.deleted", release, name=release.name)
    release.delete()
    transaction.on_commit(partial(release.file.delete, save=False), robust=True)


def _named(actor: User, name: str) -> Release:
    if release := listed(actor).filter(key=fold(one_line(name, "The release", LONGEST_NAME))).first():
        return release
    raise NotFound('There is no release called "{name}".', name=name)


def snapshot(actor: User, name: str) -> Snapshot:
    release = _named(actor, name)
    try:
        head = next(_lines(release))
    except FileNotFoundError as error:
        raise Unavailable(
            "The release's file, {name}, is missing. Restore it from a backup.", name=release.file.name
        ) from error

    def pictures() -> Iterator[Picture]:
        next(lines := _lines(release))
        for *about, filings in lines:
            yield Picture._make([*about, list(map(Filing._make, filings))])

    whole = Snapshot(head["scheme"], release.name, {c.id: c for c in map(Concept._make, head["concepts"])}, pictures)
    return _as_seen_by(actor, whole, head["sources"])


def _freeze(file: IO[bytes]) -> None:
    """No transaction is held, since nobody could write meanwhile. A decision that comes between starts it again."""
    from taxonomy.pipeline import run  # its mathematics is slow to import

    with leases.exclusive(run.LEASE, wait=True):
        for _ in range(ATTEMPTS):
            revision = revisions.current(TAXONOMY_REVISION)
            _write(live.snapshot(OPERATOR, with_non_members=True, with_details=True), file)
            if revision == revisions.current(TAXONOMY_REVISION):
                return
            file.seek(0)
            file.truncate()
    raise Conflict("The categories kept changing while they were read. Try again when nobody is editing them.")


def _write(taken: Snapshot, file: IO[bytes]) -> None:
    sources = {name: ids for name, *ids in Source.objects.values_list("name", "pk", "collection")}
    with gzip.open(file, "wt", compresslevel=3, encoding="ascii") as lines:
        head = {"scheme": taken.scheme, "concepts": list(taken.concepts.values()), "sources": sources}
        lines.write(json.dumps(head) + "\n")
        lines.writelines(json.dumps(picture) + "\n" for picture in taken.pictures())


def _lines(release: Release) -> Iterator[Any]:
    with release.file.storage.open(str(release.file.name)) as file, gzip.open(file, "rt", encoding="ascii") as lines:
        yield from map(json.loads, lines)


def _as_seen_by(actor: User, whole: Snapshot, sources_then: dict[str, list[int]]) -> Snapshot:
    """Access is not frozen. A picture is hidden if the source that it is in, or was in then, is hidden today."""
    if not (closed := set(hidden_collections(actor).values_list("pk", flat=True))):
        return whole
    now = dict(Source.objects.values_list("pk", "collection"))
    sources = {name for name, (pk, then) in sources_then.items() if now.get(pk, then) in closed}
    images = set(Image.objects.filter(location__source__collection__in=closed).values_list("pk", flat=True))

    def is_visible(picture: Picture) -> bool:
        return picture.id not in images and picture.source not in sources

    # As in `queries.visible`, a category whose members are all hidden is hidden too.
    has_hidden: set[int] = set()
    kept: set[int] = set()
    for picture in whole.pictures():
        own = [filing.category for filing in picture.filings if filing.is_member and filing.origin != "seeded"]
        (kept if is_visible(picture) else has_hidden).update(own)
    kept |= (set(whole.concepts) - has_hidden).intersection(queries.known(actor).values_list("pk", flat=True))
    return narrowed(whole, kept, lambda picture, _: is_visible(picture))
