"""Checks what a library depends on. A check returns what it found, or raises a refusal that names the fix."""

import uuid
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils.module_loading import import_string

from cbvir import environment
from cbvir.errors import Unavailable
from cbvir.library import disk
from cbvir.library.kinds import FOLDER
from cbvir.library.models import Source
from cbvir.operations import schema, status

SHORTEST_KEY = 50


def check_settings() -> str:
    key, is_shared = environment.value("CBVIR_SECRET_KEY"), bool(environment.value("DATABASE_URL"))
    if (key or is_shared) and len(key) < SHORTEST_KEY:
        raise Unavailable(f"Set CBVIR_SECRET_KEY to the same {SHORTEST_KEY} or more random characters on every host.")
    if shortage := disk.shortage():
        raise Unavailable(f"{shortage} Free some room in {settings.HOME}.")
    return f"the site is at {settings.PUBLIC_URL}" if settings.PUBLIC_URL else "the site is for this computer only"


def check_database() -> str:
    schema.upgrade()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            if (verdict := cursor.fetchone()[0]) != "ok":
                raise Unavailable(f"It is damaged ({verdict}). `cbvir restore` one of {settings.HOME / 'backups'}.")
    return f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"


def check_broker() -> str:
    if not environment.value("REDIS_URL"):
        return "inside `cbvir serve`"
    for queue in status.queues():
        if queue.messages is None:
            raise Unavailable("Redis does not answer. Start it, or correct REDIS_URL.")
        if not queue.is_served:
            raise Unavailable(f"No worker takes jobs. Run `cbvir worker --queue {queue.name}`, and `cbvir beat`.")
    return "Redis, with a worker on each queue"


def check_storage() -> str:
    place = environment.value("CBVIR_STORAGE_URL") or settings.MEDIA_ROOT
    try:
        name = default_storage.save(f"check-{uuid.uuid4().hex}", ContentFile(b"check"))
        with default_storage.open(name) as file:
            file.read()
        default_storage.delete(name)
    except Exception as error:  # each storage has errors of its own
        fix = "Check its permissions, or CBVIR_STORAGE_URL and the AWS_ variables."
        raise Unavailable(f"A file could not be written to {place} and read back ({error}). {fix}") from error
    return str(place)


def check_sources() -> str:
    sources = list(Source.objects.filter(kind=FOLDER))
    for source in sources:
        try:
            is_empty = not any(Path(source.root).iterdir())
        except OSError:
            is_empty = True
        if is_empty and source.locations.exists():
            raise Unavailable(f"{source.root} is missing, empty or unreadable. Mount it, or see `cbvir sources move`.")
    return f"{len(sources)} of {len(sources)} folders can be read"


def checks() -> dict[str, Callable[[], str]]:
    own = (check_settings, check_database, check_broker, check_storage, check_sources)
    return {check.__name__.removeprefix("check_"): check for check in (*own, *map(import_string, settings.CHECKS))}
