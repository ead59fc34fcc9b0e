"""Uploads and remote pictures. Their `Item` rows list them, so a scan never waits for a network."""

import hashlib
import json
from collections.abc import Collection

from django.core.files.storage import storages

from cbvir.library import paths
from cbvir.library.kinds.base import Entry, Listing
from cbvir.library.kinds.held import Downloaded, Stored
from cbvir.library.models import Location, Source
from cbvir.library.remote import downloads, spool
from cbvir.library.remote.web import Failed


def _entries(source: Source, excluded: Collection[str]) -> list[Entry]:
    items = source.items.order_by("pk").values_list("path", "address", "facts").iterator(2000)
    return [
        Entry(path, address, sidecar_stamp=hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16])
        if facts
        else Entry(path, address)
        for path, address, facts in items
        if not any(folder in excluded for folder in paths.folders_of(path))
    ]


class Uploaded:
    def listing(self, source: Source, excluded: Collection[str]) -> Listing:
        return Listing(_entries(source, excluded))

    def original(self, location: Location) -> Stored:
        return Stored(storages["default"], location.address)


class Remotes:
    def listing(self, source: Source, excluded: Collection[str]) -> Listing:
        return Listing(_entries(source, excluded), unreachable=source.remote.troubles)

    def original(self, location: Location) -> Stored | Downloaded:
        """The spool has it during its ingest. After that, it is downloaded for whoever asks."""
        source, storage = location.source, storages["default"]
        item = source.items.filter(address=location.address).first() if location.sidecar_stamp else None
        xmp = _as_xmp(item.facts) if item else None
        if storage.exists(name := spool.name_of(location)):
            return Stored(storage, name, xmp)
        try:
            return Downloaded(downloads.download(location.address, source.remote.allowed_hosts, downloads.AT_ONCE), xmp)
        except Failed:
            return Downloaded(None)


def _as_xmp(facts: dict[str, str]) -> bytes:
    from cbvir.library.formats.metadata import xmp

    return xmp.packet_of(facts)


UPLOADED, REMOTES = Uploaded(), Remotes()
