"""Keeps a remote source's `Item` rows in step with its list or its IIIF documents."""

from collections import deque
from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone
from more_itertools import sliced

from cbvir.library import paths
from cbvir.library.ingest import turns
from cbvir.library.models import Item, Remote, Source
from cbvir.library.remote import downloads, iiif, web
from cbvir.library.remote.web import Down, Failed

MOST_DOCUMENTS = 20_000
MOST_PICTURES = 200_000
LARGEST_DOCUMENT = 50_000_000
ATTEMPTS = 3
BATCH = 2000


def refresh(remote: Remote) -> None:
    """Pictures are dropped only if every document was read, and together they still list some."""
    source, started = remote.source, timezone.now()
    pictures, troubles = _walk(source.root, remote.allowed_hosts)
    if not pictures and not troubles:
        troubles[""] = "It lists no pictures."
    if not Source.objects.filter(pk=source.pk).exists():
        return
    store(source, pictures.values())
    if not troubles:
        dropped = [pk for pk, address in source.items.values_list("pk", "address") if address not in pictures]
        for batch in sliced(dropped, BATCH):
            source.items.filter(pk__in=batch).delete()
    with transaction.atomic():
        stored = Remote.objects.filter(pk=remote.pk)
        stored.update(listed=started, troubles=troubles)
        stored.filter(allowed_hosts=remote.allowed_hosts).update(is_due=False)
        turns.ask_for_scan(Source.objects.filter(pk=source.pk))


def store(source: Source, pictures: Iterable[iiif.Picture]) -> None:
    """Each name is a path. A picture keeps the path that it first got, since a new one would cost a download."""
    rows = source.items.values_list("address", "path", "facts")
    known = {address: (path, facts) for address, path, facts in rows.iterator(BATCH)}
    names = paths.Namer({path for path, _ in known.values()}.__contains__)
    items: dict[str, Item] = {}
    for picture in pictures:
        path, facts = known.get(picture.url) or (names.free(picture.name), None)
        if picture.facts != facts:
            items.setdefault(picture.url, Item(source=source, path=path, address=picture.url, facts=picture.facts))
    rest = list(items.values())
    for batch in sliced(rest, BATCH):
        Item.objects.bulk_create(
            batch, update_conflicts=True, unique_fields=["source", "address"], update_fields=["facts"]
        )


def _walk(root: str, allowed_hosts: list[str]) -> tuple[dict[str, iiif.Picture], dict[str, str]]:
    """The pictures by URL, and what could not be read by label."""
    pictures: dict[str, iiif.Picture] = {}
    troubles: dict[str, str] = {}
    waiting, seen = deque([(root, "")]), {root}
    while waiting:
        url, label = waiting.popleft()
        try:
            document = _document(url, allowed_hosts)
        except Failed as failure:
            troubles[label] = str(failure)
            continue
        folder = "" if url == root else paths.segment(document.label or label)
        for picture in document.pictures:
            try:
                address = str(web.parsed(picture.url, web.parsed(url)))
            except Failed as failure:
                troubles[label] = str(failure)
                continue
            path = paths.joined(folder, f"{paths.segment(picture.name)}.jpg")
            pictures.setdefault(address, iiif.Picture(address, path, picture.facts))
        for part, name in document.parts:
            if part not in seen:
                seen.add(part)
                waiting.append((part, paths.segment(name or part)))
        if len(seen) > MOST_DOCUMENTS or len(pictures) > MOST_PICTURES:
            limits = f"{MOST_DOCUMENTS:,} documents or {MOST_PICTURES:,} pictures"
            return {}, {"": f"It has more than {limits}. Add its parts as sources of their own."}
    return pictures, troubles


def _document(url: str, allowed_hosts: list[str], attempts: int = ATTEMPTS) -> iiif.Document:
    try:
        return iiif.read(downloads.download(url, allowed_hosts, downloads.IN_TIME, LARGEST_DOCUMENT))
    except Down:
        if attempts == 1:
            raise
        return _document(url, allowed_hosts, attempts - 1)
