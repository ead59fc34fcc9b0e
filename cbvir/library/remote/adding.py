"""Adding a remote source: a IIIF manifest or collection, or a list of URLs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from django.db import transaction

from cbvir import log
from cbvir.accounts.models import Collection, Role, User
from cbvir.errors import Conflict, Invalid
from cbvir.library import paths, sources
from cbvir.library.corrections import fields
from cbvir.library.ingest import turns
from cbvir.library.kinds import REMOTE
from cbvir.library.models import Remote, Source
from cbvir.library.remote import catalogue, downloads, iiif, web
from cbvir.library.remote.iiif import Picture
from cbvir.library.remote.web import Failed
from cbvir.tables import read_table
from cbvir.text import one_line

MOST_HOSTS = 100


def add_iiif(
    actor: User, url: str, *, name: str = "", collection: Collection | None = None, allowed_hosts: Sequence[str] = ()
) -> Source:
    """Reads the document first, so that a wrong address adds nothing. A known one is read again."""
    actor.require(Role.ADMIN)
    hosts, name = _hosts(allowed_hosts), one_line(name, "The name", sources.LONGEST_NAME, required=False)
    try:
        url = str(web.parsed(url.strip()))
        known = Source.objects.filter(kind=REMOTE, root=url)
        if not known.exists():
            label = iiif.read(downloads.download(url, hosts, downloads.AT_ONCE, catalogue.LARGEST_DOCUMENT)).label
            name = name or label or web.parsed(url).host
    except Failed as failure:
        raise Invalid(str(failure)) from failure
    with transaction.atomic():
        source = _saved(actor, known.first() or Source(name=sources.free_name(name), root=url), collection, hosts)
        sources.rescan(actor, source)
    return source


def add_urls(
    actor: User,
    name: str,
    pictures: Sequence[Picture],
    *,
    collection: Collection | None = None,
    allowed_hosts: Sequence[str] = (),
) -> Source:
    """Makes the list of this name, or adds to it."""
    actor.require(Role.ADMIN)
    hosts, name = _hosts(allowed_hosts), one_line(name, "The name", sources.LONGEST_NAME)
    if not 0 < len(pictures) <= catalogue.MOST_PICTURES:
        raise Invalid(
            "Give from 1 to {most_pictures:,} addresses. There are {count:,}.",
            most_pictures=catalogue.MOST_PICTURES,
            count=len(pictures),
        )
    with transaction.atomic():
        source = Source.objects.filter(name=name).first() or Source(name=name, kind=REMOTE)
        if source.kind != REMOTE or source.root:
            raise Conflict("{name} is already the name of a source that is not a list of addresses.", name=name)
        _saved(actor, source, collection, hosts)
    catalogue.store(source, pictures)
    turns.ask_for_scan(Source.objects.filter(pk=source.pk))
    return source


@transaction.atomic
def allow_hosts(actor: User, source: Source, allowed_hosts: Sequence[str]) -> None:
    """Replaces the hosts that may have private addresses."""
    actor.require(Role.ADMIN)
    hosts = _hosts(allowed_hosts)
    if not Remote.objects.filter(source=source).update(allowed_hosts=hosts):
        raise Invalid("{name} is not a remote source.", name=source.name)
    log.record(actor, "source.hosts_allowed", source, hosts=hosts)
    sources.rescan(actor, source)


def pictures_in_lines(lines: Iterable[str]) -> list[Picture]:
    """One URL a line. Blank lines and those that start with # are passed over."""
    numbered = enumerate((line.strip() for line in lines), 1)
    return [_picture(f"Line {number}", line, {}) for number, line in numbered if line and not line.startswith("#")]


def pictures_in_file(file: Path) -> list[Picture]:
    """Lines, or a table with a `url` column and any of the fields that can be corrected."""
    if file.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        rows = read_table(file, fields.FIELD_OF_COLUMN, ["url"]).rows
        return [_picture(f"Row {row.number}", row.cells["url"], fields.given_in(row.cells)) for row in rows]
    try:
        with file.open(encoding="utf-8-sig") as lines:
            return pictures_in_lines(lines)
    except (OSError, UnicodeError) as error:
        raise Invalid("{file} cannot be read as UTF-8 text: {error}", file=file, error=error) from error


def _picture(place: str, text: str, facts: dict[str, str]) -> Picture:
    try:
        if re.search(r"[\s,;]https?://", text):
            raise Invalid("There is more than one address.")
        url = web.parsed(text)
        facts = {name: fields.checked(name, value) for name, value in facts.items()}
    except (Failed, Invalid) as error:
        raise Invalid(f"{place}: {error}") from error
    # The query is left out, since it often holds a key and every member sees the path.
    parts = [url.host, *([part for part in url.path.split("/") if part][-5:] or ["index"])]
    return Picture(str(url), paths.joined(*map(paths.segment, parts)), facts)


def _saved(actor: User, source: Source, collection: Collection | None, hosts: list[str]) -> Source:
    sources.place(source, collection)
    action, source.kind = "source.extended" if source.pk else "source.added", REMOTE
    if not source.pk:
        source.save()
    remote, _ = Remote.objects.get_or_create(source=source)
    remote.allowed_hosts = sorted({*remote.allowed_hosts, *hosts})
    remote.save(update_fields=["allowed_hosts"])
    log.record(actor, action, source, root=source.root, hosts=hosts)
    return source


def _hosts(names: Sequence[str]) -> list[str]:
    if len(names) > MOST_HOSTS:
        raise Invalid("At most {most_hosts} hosts can be allowed.", most_hosts=MOST_HOSTS)
    for name in names:
        if not re.fullmatch(r"([\w.-]{1,253}|\[[0-9a-fA-F:.]{2,45}\])(:[0-9]{1,5})?", name):
            raise Invalid(
                "{name!a} is not a host. Write it like images.example or images.example:8182.", name=name[:100]
            )
    return sorted({name.lower() for name in names})
