"""An image's own file, for people to download."""

from typing import BinaryIO

from cbvir.errors import Unavailable
from cbvir.library import reading
from cbvir.library.kinds import original_of
from cbvir.library.models import Image


def opened(image: Image) -> BinaryIO:
    """Raises `Unavailable` if the file is away, or if another has taken its place."""
    try:
        file = original_of(image.location).open()
        if reading.sample_of(file) != image.sample:
            file.close()
            raise Unavailable("The original has changed since the last rescan.")
        file.seek(0)
    except OSError as error:
        raise Unavailable("The original cannot be reached now. Its folder or server may be away.") from error
    return file
