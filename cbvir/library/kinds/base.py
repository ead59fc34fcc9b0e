"""What the ingest needs from a kind of source: a list of its files, and a way to open one."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

if TYPE_CHECKING:
    from cbvir.library.models import Location, Source


class Entry(NamedTuple):
    path: str  # as people see it: valid Unicode, with forward slashes
    address: str = ""  # how its kind finds the file, where the path does not say
    stamp: str = ""  # changes whenever the file may have
    sidecar: str = ""  # an address
    sidecar_stamp: str = ""
    problem: str = ""  # why it is not to be opened
    skipped: str = ""  # its type, if that alone rules it out


@dataclass
class Listing:
    """Folders are paths, and the whole source is ""."""

    entries: list[Entry] = field(default_factory=list)
    unreachable: dict[str, str] = field(default_factory=dict)  # with the reason; nothing below them changes
    empty: set[str] = field(default_factory=set)


class Original(Protocol):
    """Is pickled to a child process, which has no Django. Both methods raise OSError if the file is away."""

    def open(self) -> BinaryIO: ...

    def sidecar(self) -> bytes | None: ...


class Kind(Protocol):
    def listing(self, source: "Source", excluded: Collection[str]) -> Listing: ...

    def original(self, location: "Location") -> Original: ...
