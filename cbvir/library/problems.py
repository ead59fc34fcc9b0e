"""Files that could not be indexed, and what an admin can do about them and about missing ones."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, QuerySet

from cbvir import log, revisions
from cbvir.accounts.models import Role, User
from cbvir.library import paths, previews, rules, thumbnails
from cbvir.library.ingest import turns
from cbvir.library.kinds import UPLOADS
from cbvir.library.models import LIBRARY_REVISION, Change, Image, Location, Rule, Source
from cbvir.library.signals import images_purged

PURGE_BATCH = 500


def failed_files() -> QuerySet[Location]:
    return Location.objects.exclude(problem="").exclude(presence=Location.Presence.GONE).order_by("source", "path")


def listed(source: Source) -> list[dict[str, str]]:
    folders = [{"path": notice["path"] or ".", "reason": notice["reason"]} for notice in source.notices]
    files = failed_files().filter(source=source).values_list("path", "problem")
    return folders + [{"path": path, "reason": reason} for path, reason in files]


def skipped_by_type(files: QuerySet[Location]) -> dict[str, int]:
    return dict(files.exclude(skipped="").values_list("skipped").annotate(count=Count("pk")).order_by("skipped"))


@transaction.atomic
def retry(actor: User, source: Source, file_id: int | None = None) -> int:
    """Has one failed file, or all of the source's, found and read afresh. Returns how many."""
    actor.require(Role.ADMIN)
    files = failed_files().filter(source=source)
    if file_id is not None:
        files = files.filter(pk=file_id)
    count = files.count()
    files.filter(image=None).delete()
    files.update(presence=Location.Presence.GONE)
    log.record(actor, "files.retried", source, count=count)
    turns.ask_for_scan(Source.objects.filter(pk=source.pk))
    return count


def purgeable(source: Source) -> QuerySet[Image]:
    hidden = Image.objects.filter(state__in=[Image.State.MISSING, Image.State.UNREADABLE])
    return hidden.filter(location__source=source, location__presence=Location.Presence.GONE)


def purge(actor: User, source: Source) -> int:
    """Forgets the source's missing images for good, deletes excluded uploads, and removes an excluded source."""
    actor.require(Role.ADMIN)
    total = 0
    with turns.turn():
        while count := _purge_batch(actor, source):
            total += count
        if source.kind == UPLOADS:
            _delete_excluded_uploads(source)
        with transaction.atomic():
            is_excluded = source.rules.filter(folder="", treatment=Rule.Treatment.EXCLUDED).exists()
            if is_excluded and not source.locations.exists():
                log.record(actor, "source.removed", source, root=source.root)
                source.delete()
    return total


def _delete_excluded_uploads(source: Source) -> None:
    """The file goes before its row, so that a purge which is interrupted can be repeated."""
    forgotten = source.items.exclude(address__in=source.locations.values("address"))
    for folder in rules.excluded(source):
        for item in forgotten.filter(paths.below(folder)):
            default_storage.delete(item.address)
            item.delete()


@transaction.atomic
def _purge_batch(actor: User, source: Source) -> int:
    if not (images := list(purgeable(source)[:PURGE_BATCH])):
        return 0
    ids, revision = [image.pk for image in images], revisions.advance(LIBRARY_REVISION)
    images_purged.send(Image, ids=ids)
    Location.objects.filter(image__in=ids).delete()
    Change.objects.filter(image__in=ids).delete()
    blank = Image(state=Image.State.PURGED, width=0, height=0, revision=revision)
    fields = {field.name: getattr(blank, field.name) for field in Image._meta.fields if not field.primary_key}
    Image.objects.filter(pk__in=ids).update(**fields)
    log.record(actor, "images.purged", source, images=ids)
    thumbnails.release([image.picture for image in images])
    for image in images:
        previews.forget(image.checksum)
    return len(ids)
