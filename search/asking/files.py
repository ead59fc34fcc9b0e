"""Reads the pictures that a question is asked with. None of them is added to the library."""

from pathlib import Path

from cbvir.errors import Invalid, Unavailable
from cbvir.library import reading, thumbnails
from cbvir.library.kinds.folder import File
from cbvir.library.models import Image

LONGEST_SIDE = 1024  # twice a thumbnail's, so that a small box still holds some detail


def rendered(path: Path, name: str) -> bytes:
    """An upright sRGB JPEG with no metadata, decoded in a child process. `name` is what a refusal calls the file."""
    file = path.resolve()
    result = reading.outcome(reading.PREVIEWS.submit(reading.rendering, File(file.parent, file.name), LONGEST_SIDE))
    if isinstance(result, reading.Failure):
        raise Invalid(f"{name}: {result.reason}")
    return result.jpeg


def thumbnail(image: Image) -> bytes:
    try:
        return thumbnails.read(image.picture)
    except FileNotFoundError as error:
        thumbnails.discard(image)
        raise Unavailable(
            "The thumbnail of {image} is being made again. Try again in a moment.", image=image
        ) from error
