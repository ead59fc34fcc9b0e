"""Compares each source's files with what is known of them, without opening any."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop
from more_itertools import sliced

from cbvir import leases
from cbvir.celery import wake
from cbvir.library import paths, rules
from cbvir.library.ingest import identity, turns
from cbvir.library.kinds import FOLDER, REMOTE, kind_of
from cbvir.library.kinds.base import Entry, Listing
from cbvir.library.models import Location, Source
from cbvir.models import Lease

Presence = Location.Presence

BATCH = 2000
EMPTY = "The folder is empty, as an unmounted share would be."
KEPT = "Nothing in it was changed."


class Scanning:
    title = gettext_noop("Looking for files")

    def pending(self) -> int:
        return turns.awaiting_scan().count()

    def step(self) -> int:
        if not self.pending():
            return 0
        with turns.turn() as lease:
            assert lease
            scanned: list[int] = []
            while source := turns.awaiting_scan().exclude(pk__in=scanned).order_by("pk").first():
                scanned.append(source.pk)
                _scan(source, lease, others=scanned)
            identity.settle()
        wake("cbvir.library.tasks.fetch")
        wake("cbvir.library.tasks.describe")
        return len(scanned)

    def notice(self) -> str:
        return ""


@dataclass
class Changes:
    arrivals: list[Entry] = field(default_factory=list)
    presences: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # location ids
    vacated: set[str] = field(default_factory=set)  # paths at which a picture was
    emptied: set[str] = field(default_factory=set)


def _scan(source: Source, lease: Lease, others: list[int]) -> None:
    excluded = rules.excluded(source)
    listing = kind_of(source).listing(source, excluded)
    if not leases.is_held(lease):
        return
    changes = _compare(source, listing, excluded)
    # They may have left another source, which must be known before they count as new.
    if changes.arrivals and source.kind == FOLDER:
        turns.ask_for_scan(Source.objects.filter(kind=FOLDER).exclude(pk__in=others))
    _store(source, changes)
    reasons = listing.unreachable | dict.fromkeys(changes.emptied, EMPTY)
    notices = [
        {"path": path, "reason": f"{reason} {KEPT}", "is_empty": path in changes.emptied}
        for path, reason in sorted(reasons.items())
    ]
    stored = Source.objects.filter(pk=source.pk)
    stored.filter(scans_asked=source.scans_asked).update(trusts_empty=False)
    stored.update(scans_done=source.scans_asked, scanned=timezone.now(), notices=notices)


def _compare(source: Source, listing: Listing, excluded: set[str]) -> Changes:
    changes = Changes()
    found = {(entry.path, entry.address): entry for entry in listing.entries}
    empty = set() if source.trusts_empty else listing.empty | (set() if found or listing.unreachable else {""})
    empty -= excluded
    absent: dict[str | None, list[tuple[int, int]]] = defaultdict(list)  # by the folder that may explain it
    fields = ("pk", "presence", "path", "address", "stamp", "sidecar", "sidecar_stamp")
    for pk, presence, path, address, *stamps in source.locations.values_list(*fields).iterator(BATCH):
        if presence == Presence.GONE:
            changes.vacated.add(path)
        elif (entry := found.get((path, address))) and [entry.stamp, entry.sidecar, entry.sidecar_stamp] == stamps:
            del found[path, address]
            if presence != Presence.HERE:
                changes.presences[Presence.HERE].append(pk)
        else:
            changes.vacated.add(path)
            folders = [] if entry else list(paths.folders_of(path))
            doubtful = [folder for folder in folders if folder in listing.unreachable or folder in empty]
            absent[doubtful[-1] if doubtful and excluded.isdisjoint(folders) else None].append((pk, presence))
    for folder, files in absent.items():
        # Deleting a folder's only file is ordinary. A share holds more.
        if folder is None or (folder and folder in empty and len(files) == 1):
            changes.presences[Presence.GONE] += [pk for pk, _ in files]
        else:
            changes.presences[Presence.AWAY] += [pk for pk, presence in files if presence == Presence.HERE]
            changes.emptied |= {folder} & empty
    changes.arrivals = list(found.values())
    return changes


def _store(source: Source, changes: Changes) -> None:
    """In short transactions. If it is interrupted, the scan is still asked for and finds the rest."""
    for presence, ids in changes.presences.items():
        for batch in sliced(ids, BATCH):
            with transaction.atomic():
                files = Location.objects.filter(pk__in=batch)
                if presence == Presence.GONE:
                    files.filter(image=None).delete()
                files.update(presence=presence)
    for entries in sliced(changes.arrivals, BATCH):
        with transaction.atomic():
            paces = rules.paces(source)
            Location.objects.bulk_create(_arrival(source, entry, changes.vacated, paces) for entry in entries)


def _arrival(source: Source, entry: Entry, vacated: set[str], paces: dict[str, int]) -> Location:
    step = Location.Step.CHANGED if entry.path in vacated else Location.Step.NEW
    return Location(
        source=source,
        step=Location.Step.DONE if entry.problem or entry.skipped else step,
        pace=rules.pace_of(entry.path, paces),
        stem=paths.stem_of(entry.path),
        fetch_at=timezone.now() if source.kind == REMOTE else None,
        **entry._asdict(),
    )


SCANNING = Scanning()
