"""Large versions of pictures, made when somebody looks and kept in a cache of limited size."""

import uuid
from contextlib import suppress
from pathlib import Path

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from cbvir import preferences
from cbvir.celery import wake
from cbvir.errors import Unavailable
from cbvir.library import originals, reading, thumbnails
from cbvir.library.ingest.decoding import is_of
from cbvir.library.kinds import original_of
from cbvir.library.models import Image, Location

LONGEST_SIDE = 2048

preferences.declare(
    "preview_cache_megabytes",
    forms.IntegerField(
        initial=1000,
        min_value=0,
        max_value=10_000_000,
        label=_("Megabytes of previews"),
        help_text=_("Past this, the large previews that were seen longest ago are dropped."),
    ),
)


def preview_of(image: Image) -> bytes | None:
    """A JPEG with no metadata, or None while the original is away."""
    cached = _file_of(image.checksum)
    with suppress(OSError):
        jpeg = cached.read_bytes()
        cached.touch()
        return jpeg
    if image.location.presence == Location.Presence.GONE:
        return None
    result = reading.outcome(reading.PREVIEWS.submit(reading.rendering, original_of(image.location), LONGEST_SIDE))
    if isinstance(result, reading.Failure):
        return None
    if not is_of(image, result):
        originals.look_again(image.location)
        return None
    with suppress(OSError):  # a full disk only costs the caching
        _keep(_file_of(result.checksum), result.jpeg)
    return result.jpeg


def small(image: Image) -> bytes:
    """The thumbnail. Raises `Unavailable` until there is one, and has a lost one made again."""
    if image.picture:
        try:
            return thumbnails.read(image.picture)
        except FileNotFoundError:
            thumbnails.discard(image)
            wake("cbvir.library.tasks.decode")
    raise Unavailable("The thumbnail of image {image} is still to be made.", image=image.pk)


def forget(checksum: str) -> None:
    _file_of(checksum).unlink(missing_ok=True)


def _file_of(checksum: str) -> Path:
    return Path(settings.HOME) / "previews" / f"{checksum}.jpg"


def _keep(file: Path, jpeg: bytes) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = file.with_name(uuid.uuid4().hex)
    unfinished.touch(mode=0o600)
    unfinished.write_bytes(jpeg)
    unfinished.replace(file)
    room = preferences.get("preview_cache_megabytes") * 1_000_000
    kept = {path: path.stat() for path in file.parent.iterdir()}
    for path in sorted(kept, key=lambda path: kept[path].st_mtime_ns, reverse=True):
        room -= kept[path].st_size
        if room < 0:
            path.unlink(missing_ok=True)
