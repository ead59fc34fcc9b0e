"""The small upright sRGB picture that pages show, and that vectors and descriptors are made from."""

import hashlib
import io
from collections.abc import Iterable

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from PIL import Image as Pillow

from cbvir import revisions
from cbvir.library.kinds import REMOTE
from cbvir.library.models import LIBRARY_REVISION, Image, Location

LONGEST_SIDE = 512


def store(jpeg: bytes) -> str:
    """Returns the hash for `Image.picture`."""
    picture = hashlib.sha256(jpeg).hexdigest()
    if not default_storage.exists(_name(picture)):
        default_storage.save(_name(picture), ContentFile(jpeg))
    return picture


def read(picture: str) -> bytes:
    with default_storage.open(_name(picture)) as file:
        return file.read()


def open_picture(picture: str) -> Pillow.Image:
    return opened(read(picture))


def opened(jpeg: bytes) -> Pillow.Image:
    return Pillow.open(io.BytesIO(jpeg)).convert("RGB")


def _name(picture: str) -> str:
    return f"thumbnails/{picture[:2]}/{picture}.jpg"


def discard(image: Image) -> None:
    """For a thumbnail that is lost or damaged: the image is decoded again."""
    if image.picture:
        default_storage.delete(_name(image.picture))
    with transaction.atomic():
        Image.objects.filter(pk=image.pk).update(picture="", revision=revisions.advance(LIBRARY_REVISION))
        Location.objects.filter(image=image, source__kind=REMOTE).update(fetch_at=timezone.now())


def release(pictures: Iterable[str]) -> None:
    """Once the transaction commits, deletes those of these thumbnails that no image uses."""

    def delete_unused() -> None:
        for picture in set(pictures) - {""}:
            if not Image.objects.filter(picture=picture).exists():
                default_storage.delete(_name(picture))

    transaction.on_commit(delete_unused, robust=True)
