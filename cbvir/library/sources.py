"""Adding, rescanning and moving sources."""

import os
from datetime import timedelta
from itertools import count
from pathlib import Path

from django import forms
from django.db import transaction
from django.db.models import Q, Value
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from cbvir import log, preferences, revisions
from cbvir.accounts.models import Collection, Role, User
from cbvir.celery import wake
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library import paths, reading, rules
from cbvir.library.ingest import turns
from cbvir.library.kinds import FOLDER
from cbvir.library.kinds.folder import CLUTTER, FOLDERS, address_of, own_folders, root_of, shown
from cbvir.library.models import LIBRARY_REVISION, Image, Location, Remote, Source
from cbvir.text import words_of

SAMPLED_FILES = 20
LONGEST_NAME = 190
# How often IIIF documents are read again, at most: usually, and after some could not be.
REMOTE_INTERVAL, TROUBLED_INTERVAL = timedelta(days=1), timedelta(hours=1)

preferences.declare(
    "rescan_minutes",
    forms.IntegerField(
        initial=15,
        min_value=0,
        max_value=525_600,
        label=_("Minutes between rescans"),
        help_text=_("How often sources are checked for changes. 0 leaves it to you."),
    ),
)


def named(name: str) -> Source:
    """By its name or its folder."""
    found = Source.objects.filter(name=shown(name)).first()
    if source := found or Source.objects.filter(root__in=[shown(name), shown(str(_resolved(name)))]).first():
        return source
    raise NotFound("There is no source {name!r}. `cbvir sources list` names them.", name=name)


def add_folder(actor: User, path: Path | str, collection: Collection | None = None) -> Source:
    """Scans the source that covers `path`: one that holds it, one that has moved there, or a new one."""
    actor.require(Role.ADMIN)
    root = _resolved(path)
    if source := _holding(root):
        _check_inner(source, root)
        place(source, collection)
        rescan(actor, source)
        return source
    _check_usable(root)
    moved = next((source for source in Source.objects.filter(kind=FOLDER) if _has_moved(source, root)), None)
    with turns.turn(), transaction.atomic():
        added_meanwhile = _holding(root)
        if moved:
            moved.refresh_from_db()
        source = added_meanwhile or moved or Source(name=free_name(shown(root.name or str(root))))
        place(source, collection)
        if not added_meanwhile:
            _set_root(actor, source, root)
        return source


def place(source: Source, collection: Collection | None) -> None:
    """A new source is in its collection before any picture is. A known one is not moved in passing."""
    if collection and not source.pk:
        source.collection = collection
    elif collection and collection != source.collection:
        raise Conflict(
            "This is already indexed as the source {name}, in the collection {collection}. Move that source to "
            "{wanted} first, or name no collection.",
            name=source.name,
            collection=source.collection,
            wanted=collection,
        )


def relocate(actor: User, source: Source, path: Path | str) -> None:
    """Says where a source's folder is now. Its files are still recognised by their content."""
    actor.require(Role.ADMIN)
    root = _resolved(path)
    if source.kind != FOLDER:
        raise Invalid("{name} is not a folder.", name=source.name)
    _check_usable(root)
    with turns.turn(), transaction.atomic():
        if (other := _holding(root)) and other != source:
            raise Conflict("{root} is already indexed as part of {name}.", root=shown(str(root)), name=other.name)
        source.refresh_from_db()
        _set_root(actor, source, root)


@transaction.atomic
def rescan(actor: User, source: Source, *, trust_empty: bool = False) -> None:
    """With `trust_empty`, the files of an empty folder count as deleted, not as a share that is unmounted."""
    actor.require(Role.ADMIN)
    stored = Source.objects.filter(pk=source.pk)
    if trust_empty:
        stored.update(trusts_empty=True)
        log.record(actor, "source.emptiness_confirmed", source)
    if source.root and Remote.objects.filter(source=source).update(is_due=True):
        wake("cbvir.library.tasks.fetch")
    turns.ask_for_scan(stored)


def rescan_overdue() -> None:
    if minutes := preferences.get("rescan_minutes"):
        now = timezone.now()
        limit = now - timedelta(minutes=minutes)
        folders = Source.objects.filter(kind=FOLDER, scanned__lt=limit)
        turns.ask_for_scan(folders.exclude(pk__in=turns.awaiting_scan()))
        old = Q(listed__lt=now - REMOTE_INTERVAL) | (~Q(troubles={}) & Q(listed__lt=now - TROUBLED_INTERVAL))
        Remote.objects.filter(old, listed__lt=limit, is_due=False).update(is_due=True)


def _resolved(path: Path | str) -> Path:
    if not str(path).strip() or "\0" in str(path):
        raise Invalid("Give the path of a folder.")
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's raises on an unknown user)


def _holding(root: Path) -> Source | None:
    return next((source for source in Source.objects.filter(kind=FOLDER) if root.is_relative_to(root_of(source))), None)


def _check_usable(root: Path) -> None:
    if any(root.is_relative_to(own) for own in own_folders()):
        raise Invalid("{root} holds the library's own files. Choose a folder of pictures.", root=shown(str(root)))
    try:
        os.scandir(root).close()
    except OSError as error:
        raise Invalid(
            "{root} is not a folder that can be read: {strerror}.", root=shown(str(root)), strerror=error.strerror
        ) from error


def _check_inner(source: Source, folder: Path) -> None:
    """A source's own folder may be unmounted, which its scan reports."""
    if parts := folder.relative_to(root_of(source)).parts:
        _check_usable(folder)
        ruled_out = rules.excluded(source).intersection(paths.folders_of(shown(paths.joined(*parts, "file"))))
        if ruled_out or any(CLUTTER.fullmatch(part) for part in parts):
            raise Conflict(
                "{folder} is in a part of the source {name} that is left out.",
                folder=shown(str(folder)),
                name=source.name,
            )


def _has_moved(source: Source, root: Path) -> bool:
    """True if a sample of its files has left its folder, and most of them are at the same paths in `root`."""
    known = source.locations.filter(image__state=Image.State.PRESENT)
    ids = list(known.values_list("pk", flat=True))
    files = list(known.filter(pk__in=ids[:: len(ids) // SAMPLED_FILES + 1]).select_related("image"))
    if any(_is_there(file, source) for file in files):
        return False
    return sum(_is_there(file, Source(**_root_fields(root))) for file in files) > len(files) / 2


def _is_there(file: Location, source: Source) -> bool:
    elsewhere = Location(source=source, path=file.path, address=file.address)
    try:
        with FOLDERS.original(elsewhere).open() as content:
            return file.image is not None and reading.sample_of(content) == file.image.sample
    except OSError:
        return False


def _root_fields(root: Path) -> dict[str, str]:
    text = shown(str(root))
    return {"root": text, "address": "" if text == str(root) else address_of(str(root))}


def free_name(wanted: str) -> str:
    base, taken = wanted[:LONGEST_NAME], set(Source.objects.values_list("name", flat=True))
    return next(name for number in count(1) if (name := base if number == 1 else f"{base} {number}") not in taken)


def _set_root(actor: User, source: Source, root: Path) -> None:
    action, before = "source.moved" if source.pk else "source.added", source.root
    for name, value in _root_fields(root).items():
        setattr(source, name, value)
    source.save()
    log.record(actor, action, source, before=before, root=source.root)
    for inner in Source.objects.filter(kind=FOLDER).exclude(pk=source.pk):
        if root_of(inner).is_relative_to(root):
            _absorb(actor, inner, source)
    turns.ask_for_scan(Source.objects.filter(pk=source.pk))


def _absorb(actor: User, inner: Source, outer: Source) -> None:
    """A source becomes a folder of one around it, so that no file is indexed twice."""
    if inner.collection != outer.collection:
        raise Conflict(
            "{root} holds the source {name}, which is in the collection {collection}. Joining them would change who "
            "sees its pictures. Put both in one collection, or add the other folders one by one.",
            root=outer.root,
            name=inner.name,
            collection=inner.collection,
        )
    name = root_of(inner).relative_to(root_of(outer)).as_posix()
    prefix, files = shown(name), inner.locations.all()
    Image.objects.filter(location__source=inner).update(
        words=Concat(Value(f" {' '.join(words_of(prefix))}"), "words"), revision=revisions.advance(LIBRARY_REVISION)
    )
    if prefix != name:
        for file in files.filter(address=""):
            files.filter(pk=file.pk).update(address=address_of(file.path))
    for field in ("address", "sidecar"):
        files.filter(~Q(**{field: ""})).update(**{field: Concat(Value(f"{address_of(name)}/"), field)})
    files.update(source=outer, path=Concat(Value(f"{prefix}/"), "path"))
    for rule in inner.rules.all():
        outer.rules.update_or_create(folder=paths.joined(prefix, rule.folder), defaults={"treatment": rule.treatment})
    log.record(actor, "source.absorbed", inner, into=outer.pk)
    inner.delete()
