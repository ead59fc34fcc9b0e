"""Reads a picture that is only asked with, and never added to the library."""

from pathlib import Path

from cbvir.errors import Invalid
from cbvir.library import reading
from cbvir.library.kinds.folder import File

LONGEST_SIDE = 1024  # twice a thumbnail's, so that a small box still holds some detail


def rendered(path: Path, name: str) -> bytes:
    """An upright sRGB JPEG with no metadata, decoded in a child process. `name` is what a refusal calls the file."""
    file = path.resolve()
    result = reading.outcome(reading.PREVIEWS.submit(reading.rendering, File(file.parent, file.name), LONGEST_SIDE))
    if isinstance(result, reading.Failure):
        raise Invalid(f"{name}: {result.reason}")
    return result.jpeg
