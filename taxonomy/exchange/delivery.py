"""Where an export of many files goes: into a ZIP for a caller, or into a folder for whoever runs a command."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from cbvir.errors import Invalid
from cbvir.library.kinds import FOLDER
from cbvir.library.kinds.folder import own_folders, root_of, shown
from cbvir.library.models import Source
from taxonomy.exchange.records import File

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


def zipped(files: Iterable[File]) -> Iterator[bytes]:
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


def into_folder(files: Iterable[File], folder: Path) -> int:
    """Returns the number of files. No file is ever replaced, and a failure leaves the folder empty."""
    folder, made, count = Path(os.path.realpath(folder)), set(), 0
    try:
        _check(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files:
            made.add(folder / path.partition("/")[0])
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with content, (folder / path).open("xb") as copy:
                shutil.copyfileobj(content, copy)
            count += 1
        made.clear()
    except OSError as error:
        raise Invalid(f"{shown(str(folder))} cannot be written: {error.strerror}.") from error
    finally:
        for top in made:
            if top.is_dir():
                shutil.rmtree(top)
            else:
                top.unlink(missing_ok=True)
    return count


def _check(folder: Path) -> None:
    guarded = [(root_of(source), f"the source {source.name}") for source in Source.objects.filter(kind=FOLDER)]
    for root, what in [*guarded, *((own, "the library's own files") for own in own_folders())]:
        if _is_within(folder, root) or root.is_relative_to(folder):
            raise Invalid(f"{shown(str(folder))} overlaps {what}, where nothing is exported. Choose another folder.")
    if folder.exists() and any(folder.iterdir()):
        raise Invalid(f"{shown(str(folder))} is not empty. Choose a new or an empty folder.")


def _is_within(folder: Path, root: Path) -> bool:
    """One folder can have several paths: through a second mount, or in other letter case."""
    above = (one for one in (folder, *folder.parents) if one.exists())
    return folder.is_relative_to(root) or (os.path.exists(root) and any(map(root.samefile, above)))  # noqa: PTH110
