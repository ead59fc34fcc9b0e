"""Originals that are not in a folder. They are pickled to child processes, so this imports no models."""

import errno
import io
from dataclasses import dataclass
from typing import BinaryIO, cast

from django.core.files.storage import Storage


@dataclass(frozen=True)
class Stored:
    storage: Storage
    name: str
    xmp: bytes | None = None

    def open(self) -> BinaryIO:
        return cast(BinaryIO, self.storage.open(self.name).file)

    def sidecar(self) -> bytes | None:
        return self.xmp


@dataclass(frozen=True)
class Downloaded:
    content: bytes | None  # None if the remote could not be reached
    xmp: bytes | None = None

    def open(self) -> BinaryIO:
        if self.content is None:
            raise OSError(errno.EIO, "The remote cannot be reached")
        return io.BytesIO(self.content)

    def sidecar(self) -> bytes | None:
        return self.xmp
