"""A whole library as one ZIP file: a manifest, each table as JSON lines, and the stored files.

It names the migrations that it was made under, so a later release loads it into that schema and upgrades from there.
"""

import base64
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.storage import Storage, default_storage
from django.db import connection
from django.db.models import Model
from django.utils import timezone

from cbvir.errors import Invalid
from cbvir.operations import schema

FORMAT = 1
MANIFEST = "cbvir-backup.json"
FILES = "files/"


def write(target: Path, *, with_files: bool = True) -> None:
    """As the library was at one moment. Nobody is kept waiting, and `target` appears whole or not at all."""
    if target.exists():
        raise Invalid(f"{target} exists already. Name a new file.")
    partial = target.with_name(f"{target.name}.partial")
    try:
        partial.touch(mode=0o600)
        with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            _write_all(archive, with_files)
        partial.replace(target)
    except OSError as error:
        raise Invalid(f"The backup {target} could not be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def table_file(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def stored_names(storage: Storage, folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = storage.listdir(folder)
        yield from (folder + name for name in files)
        for name in folders:
            yield from stored_names(storage, f"{folder}{name}/")


def _write_all(archive: ZipFile, with_files: bool) -> None:
    manifest = {"format": FORMAT, "release": version("cbvir"), "made": timezone.now().isoformat(), "files": with_files}
    with _snapshot():
        migrations = schema.applied()
        archive.writestr(MANIFEST, json.dumps(manifest | {"migrations": sorted(migrations)}))
        for model in schema.models_at(migrations):
            _write_table(archive, model)
    # After the rows, since a file is stored before the row that names it.
    for name in stored_names(default_storage) if with_files else ():
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as file,
            archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as entry,
        ):
            shutil.copyfileobj(file, entry)


def _write_table(archive: ZipFile, model: type[Model]) -> None:
    columns, encode = [field.attname for field in model._meta.concrete_fields], json.JSONEncoder(default=_text).encode
    with archive.open(table_file(model), "w", force_zip64=True) as entry:
        entry.write(f"{encode(columns)}\n".encode())
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(2000):
            entry.write(f"{encode(row)}\n".encode())


def _text(value: Any) -> str:
    """In the forms that each field's `to_python` reads."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Django's own transactions take SQLite's write lock, and on PostgreSQL see each commit as it comes."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
