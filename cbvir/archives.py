"""ZIP files for a caller to download."""

import io
import os
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

CHUNK = 2**20


class _Outbox(io.RawIOBase):
    """Cannot seek, so zipfile writes each byte once and in order."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def zipped(files: Iterable[tuple[str, BinaryIO]]) -> Iterator[bytes]:
    """Made as it is sent, with no copy on disk. Pictures do not compress, so no time is spent on trying."""
    with ZipFile(outbox := _Outbox(), "w", ZIP_DEFLATED, compresslevel=0) as archive:
        for path, content in files:
            is_large = content.seek(0, os.SEEK_END) > ZIP64_LIMIT / 2
            content.seek(0)
            with content, archive.open(path, "w", force_zip64=is_large) as entry:
                while chunk := content.read(CHUNK):
                    entry.write(chunk)
                    yield outbox.take()
    yield outbox.take()
