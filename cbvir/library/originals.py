"""An image's own file, for people to download."""

from typing import BinaryIO

from django.db import transaction

from cbvir.errors import Unavailable
from cbvir.library import reading
from cbvir.library.ingest import turns
from cbvir.library.kinds import REMOTE, original_of
from cbvir.library.models import Image, Location, Source


def opened(image: Image) -> BinaryIO:
    """Raises `Unavailable` if the file is away, or if another has taken its place."""
    try:
        file = original_of(image.location).open()
        if reading.sample_of(file) != image.sample:
            file.close()
            look_again(image.location)
            raise Unavailable("The original has changed since it was indexed.")
        file.seek(0)
    except OSError as error:
        raise Unavailable("The original cannot be reached now. Its folder or server may be away.") from error
    return file


@transaction.atomic
def look_again(file: Location) -> None:
    """For a file that was found changed. No rescan sees that of a remote one, so it is made to arrive anew."""
    if file.source.kind == REMOTE:
        Location.objects.filter(pk=file.pk).update(presence=Location.Presence.GONE)
        turns.ask_for_scan(Source.objects.filter(pk=file.source_id))
