"""Which known image, if any, a file that has just appeared is.

Only a loose image, whose own file is no longer where it was, can be claimed. So a copy is an image of its own.
"""

import os

from django.db import transaction
from django.db.models import Case, Q, QuerySet, When

from cbvir import revisions
from cbvir.library import paths, thumbnails
from cbvir.library.ingest import turns
from cbvir.library.ingest.likeness import Picture, is_edit
from cbvir.library.ingest.records import facts_of
from cbvir.library.kinds import REMOTE
from cbvir.library.models import LIBRARY_REVISION, Image, Location, Source
from cbvir.library.reading import Header, Rendering
from cbvir.text import fold

MOST_CANDIDATES = 20


def waiting() -> QuerySet[Location]:
    unsettled = Location.objects.filter(step__gt=Location.Step.DONE, presence=Location.Presence.HERE)
    return unsettled.filter(fetch_at=None).exclude(pace=Image.Pace.PAUSED)


def any_loose() -> bool:
    return Location.objects.filter(presence__gt=Location.Presence.HERE, image__isnull=False).exists()


def _loose() -> QuerySet[Image]:
    return Image.objects.exclude(location__presence=Location.Presence.HERE).filter(location__isnull=False)


def _nearest(images: QuerySet[Image], file: Location) -> list[Image]:
    """First those that were at this path, those that have only just gone, and those whose paths end most alike."""
    here = Q(location__source=file.source_id, location__path=file.path)
    rank = Case(When(here, then=0), When(location__stem=file.stem, then=1), default=2)
    ranked = images.select_related("location").order_by(rank, "-location__presence", "-state", "-location__pk")
    backwards = fold(file.path)[::-1]
    return sorted(
        ranked[:MOST_CANDIDATES],
        key=lambda image: (
            (image.location.source_id, image.path) != (file.source_id, file.path),
            image.state == Image.State.MISSING,
            -len(os.path.commonprefix([backwards, fold(image.path)[::-1]])),  # noqa: RUF071 (letters are meant)
        ),
    )


def twins(file: Location, header: Header, checksum: str | None = None) -> list[Image]:
    """Loose images that may be this very file, the likeliest first. With the `checksum`, those that are."""
    images = _loose().filter(sample=header.sample)
    if file.step == Location.Step.CHANGED:
        images = images.filter(location__source=file.source_id, location__path=file.path)
    if checksum is not None:  # an image that was never decoded has only its sample to go by
        untouched = Q(location__stamp=file.stamp, location__path=file.path) if file.stamp else Q()
        images = images.filter(Q(checksum__in=[checksum, ""]) | untouched)
    return _nearest(images, file)


def may_be_edit(file: Location, header: Header) -> bool:
    facts = facts_of(header)
    same_shape = _loose().filter(width=facts["width"], height=facts["height"])
    if facts["taken"]:
        same_shape = same_shape.filter(_not_taken_apart_from(facts["taken"]))
    return _loose().filter(location__stem=file.stem).exists() or same_shape.exists()


def _not_taken_apart_from(taken: str) -> Q:
    """By what the file said, whatever a curator has corrected it to."""
    return Q(taken__in=[taken, ""]) | Q(in_file__taken=taken) | Q(in_file__taken="")


def same_pixels(file: Location, picture: str) -> Image | None:
    return next(iter(_nearest(_loose().filter(picture=picture), file)), None)


def edited(file: Location, header: Header, rendering: Rendering) -> Image | None:
    """A gone image of the same name that this is a retouched, turned, cropped or scaled version of."""
    facts = facts_of(header)
    gone = Image.objects.filter(location__presence=Location.Presence.GONE, location__stem=file.stem)
    if facts["taken"]:  # the next frame of a burst looks like an edit, but was taken later
        gone = gone.filter(_not_taken_apart_from(facts["taken"]))
    new = Picture(thumbnails.opened(rendering.jpeg), facts["width"], facts["height"])
    for image in _nearest(gone.exclude(picture=""), file):
        try:
            old = Picture(thumbnails.open_picture(image.picture), image.width, image.height)
        except OSError:
            continue
        if is_edit(old, new):
            return image
    return None


def settle() -> None:
    """Once no file is left that could claim them, images whose files are gone are hidden as missing."""
    if waiting().exists() or turns.awaiting_scan().exists():
        return
    gone = Location.objects.filter(presence__gt=Location.Presence.HERE, presence=Location.Presence.GONE)
    lost = Image.objects.filter(state=Image.State.PRESENT, location__in=gone)
    if lost.exists():
        # A remote picture that is still listed stays while its server is down.
        unfetched = Location.objects.filter(source__kind=REMOTE, presence=Location.Presence.HERE, image=None)
        lost = lost.exclude(location__source__kind=REMOTE, location__address__in=unfetched.values("address"))
        with transaction.atomic():
            lost.update(state=Image.State.MISSING, revision=revisions.advance(LIBRARY_REVISION))
    for source in Source.objects.exclude(notices=[]):  # a folder whose files all turned up elsewhere is no worry
        away = source.locations.filter(presence=Location.Presence.AWAY)
        source.notices = [
            notice
            for notice in source.notices
            if not notice["is_empty"] or away.filter(paths.below(notice["path"])).exists()
        ]
        source.save(update_fields=["notices"])
