"""A folder on this host or on a mounted share. It is only ever read."""

import errno
import os
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import quote, unquote_to_bytes

from django.conf import settings

from cbvir.library.kinds.base import Entry, Listing

if TYPE_CHECKING:
    from cbvir.library.models import Location, Source

LARGEST_SIDECAR = 16 * 2**20
# What file servers, desktops and photo tools leave beside people's files.
CLUTTER = re.compile(
    r"\._.*|@eaDir|@recycle|@recently-snapshot|#recycle|#snapshot|\$recycle\.bin|recycler|\.recycle|\.trash(es|-\d+)?"
    r"|\.thumbnails|\.@__thumb|\.appledouble|__macosx|\.snapshots?|\.zfs|\.git|\.stversions|\.dtrash|lost\+found"
    r"|system volume information|\.spotlight-v100|\.fseventsd|.*\.lrdata|\.ds_store|thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)


def shown(name: str) -> str:
    r"""A file name as text that can be stored. A byte that is not UTF-8 reads like `\xe9`."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def address_of(name: str) -> str:
    return quote(os.fsencode(name))


def _name_at(address: str) -> str:
    return os.fsdecode(unquote_to_bytes(address))


def root_of(source: "Source") -> Path:
    return Path(_name_at(source.address) or source.root)


def own_folders() -> tuple[Path, ...]:
    return Path(settings.HOME).resolve(), Path(settings.CACHE_FOLDER).resolve()


@dataclass(frozen=True)
class File:
    root: Path
    name: str
    sidecar_name: str = ""

    def open(self) -> BinaryIO:
        return self._open(self.name)

    def sidecar(self) -> bytes | None:
        if not self.sidecar_name:
            return None
        with self._open(self.sidecar_name) as file:
            return file.read(LARGEST_SIDECAR)

    def _open(self, name: str) -> BinaryIO:
        """A link or a pipe may have taken the file's place since the scan."""
        path = Path(os.path.realpath(self.root / name))
        if not path.is_relative_to(os.path.realpath(self.root)) or not stat.S_ISREG(path.stat().st_mode):
            raise OSError(errno.ENOENT, "It is no longer a file of this source")
        return path.open("rb")


class Folders:
    def listing(self, source: "Source", excluded: Collection[str]) -> Listing:
        return _Walk(Path(os.path.realpath(root_of(source))), excluded).run()

    def original(self, location: "Location") -> File:
        return File(root_of(location.source), _name_at(location.address) or location.path, _name_at(location.sidecar))


class _Walk:
    """One listing of each folder and one `stat` of each file. No file is opened."""

    def __init__(self, root: Path, excluded: Collection[str]) -> None:
        self.root, self.excluded, self.own = root, excluded, own_folders()
        self.listing = Listing()
        self.waiting = [""]

    def run(self) -> Listing:
        while self.waiting:
            folder = self.waiting.pop()
            if shown(folder) in self.excluded or self.root / folder in self.own:
                continue
            try:
                self._read(folder)
            except OSError as error:
                self.listing.unreachable[shown(folder)] = f"The folder cannot be read ({error.strerror})."
        return self.listing

    def _read(self, folder: str) -> None:
        with os.scandir(self.root / folder) as found:
            items = sorted((item for item in found if not CLUTTER.fullmatch(item.name)), key=lambda item: item.name)
        if not items:
            self.listing.empty.add(shown(folder))
        prefix = f"{folder}/" if folder else ""
        files, sidecars, folders = [], {}, []
        for item in items:
            if item.is_dir(follow_symlinks=False) and not _is_link(item):
                folders.append(prefix + item.name)
            elif entry := self._entry(item, prefix + item.name):
                if item.name.lower().endswith(".xmp") and entry.stamp:
                    sidecars[item.name[:-4].lower()] = (address_of(prefix + item.name), entry.stamp)
                else:
                    files.append((item.name.lower(), entry))
        for name, entry in files:
            if sidecars and (sidecar := sidecars.get(name) or sidecars.get(name.rpartition(".")[0])):
                entry = entry._replace(sidecar=sidecar[0], sidecar_stamp=sidecar[1])
            self.listing.entries.append(entry)
        self.waiting.extend(reversed(folders))

    def _entry(self, item: os.DirEntry[str], name: str) -> Entry | None:
        path = shown(name)
        address = "" if path == name else address_of(name)
        if _is_link(item):
            target = Path(os.path.realpath(item.path))
            if not os.path.exists(target):  # noqa: PTH110 (Path.exists raises where this answers no)
                return Entry(path, address, problem="The link leads to nothing.")
            if not target.is_relative_to(self.root) or any(target.is_relative_to(own) for own in self.own):
                return Entry(path, address, problem="The link leaves the source, so it is not followed.")
            if target.is_dir():  # its files are indexed where they really are
                return Entry(path, address, skipped="link to a folder")
        try:
            status = item.stat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return Entry(path, address, skipped="other")
        # The change time gives away a swap of two files, and an editor that puts the modification time back.
        return Entry(path, address, f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}")


def _is_link(item: os.DirEntry[str]) -> bool:
    """A junction on Windows is one too, though it passes for a folder."""
    return item.is_symlink() or (item.is_dir() and Path(os.path.realpath(item.path)) != Path(item.path))


FOLDERS = Folders()
