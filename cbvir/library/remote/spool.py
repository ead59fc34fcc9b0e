"""A remote file is kept from its download until its thumbnail is made."""

from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from cbvir.library.models import Image, Location

FOLDER = "fetched"
MOST_FILES = 50


def name_of(location: Location) -> str:
    return f"{FOLDER}/{location.pk}"


def put(location: Location, content: bytes) -> None:
    default_storage.delete(name_of(location))
    default_storage.save(name_of(location), ContentFile(content))


def held() -> set[int]:
    """The ids of its files' locations."""
    with suppress(FileNotFoundError):
        return {int(name) for name in default_storage.listdir(FOLDER)[1] if name.isdigit()}
    return set()


def make_room() -> int:
    """Deletes the files that no stage is about to read, and returns how many more fit."""
    files = held()
    undecoded = Q(image__picture="", image__state=Image.State.PRESENT)
    unread = Location.objects.filter(Q(step__gt=Location.Step.DONE) | undecoded, pk__in=files, fetch_at=None)
    resting = Q(pace=Image.Pace.PAUSED) | Q(presence__gt=Location.Presence.HERE)
    if ids := list(unread.filter(resting).values_list("pk", flat=True)):
        Location.objects.filter(pk__in=ids).update(fetch_at=timezone.now())
    needed = set(unread.values_list("pk", flat=True))
    for pk in files - needed:
        default_storage.delete(f"{FOLDER}/{pk}")
    return MOST_FILES - len(needed)
