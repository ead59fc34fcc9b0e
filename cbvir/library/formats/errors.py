"""The two ways in which a file can fail to be a picture."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class NotAPicture(Exception):
    """A file that is out of scope, with its kind: "video", "audio", "PDF", "text", "other image" or "other"."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.kind = kind

    def __str__(self) -> str:
        return f"The file is not a picture in a supported format (its kind is: {self.kind})."


class Unreadable(Exception):
    """A picture that cannot be used. The message is a sentence for users."""


@contextmanager
def damage_reported(format_name: str) -> Iterator[None]:
    """Decoders raise nearly every type of exception on bad data. A failing disk stays an OSError."""
    try:
        yield
    except (NotAPicture, Unreadable):
        raise
    except MemoryError as error:
        raise Unreadable(f"There is not enough memory to read this {format_name} file.") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # EINVAL: a seek to a bad offset
            raise
        raise Unreadable(f"The {format_name} file is damaged, incomplete or of an unsupported variant.") from error
