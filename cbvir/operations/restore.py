"""Fills an empty library from a backup, on either database."""

import json
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from more_itertools import chunked

from cbvir.accounts.models import User
from cbvir.errors import Conflict, Invalid
from cbvir.library.models import Source
from cbvir.models import Event
from cbvir.operations import backup, schema

BATCH = 2000
SETTING_UP = ("invitation.made", "model.chosen", "setting.changed")


def restore(file: Path) -> None:
    try:
        with ZipFile(file) as archive, schema.alone():
            if (
                User.objects.exists()
                or Source.objects.exists()
                or Event.objects.exclude(action__in=SETTING_UP).exists()
            ):
                raise Conflict("This library is not empty. Set CBVIR_HOME, or DATABASE_URL, to a new one.")
            _restore(archive, file)
    except OSError as error:
        raise Invalid(f"{file} could not be restored: {error.strerror or error}.") from error
    except (BadZipFile, zlib.error, KeyError, ValueError, SuspiciousFileOperation) as error:
        raise Invalid(f"{file} is damaged, or is not a backup of cbvir ({error}). Nothing was restored.") from error
    finally:
        schema.upgrade()


def _restore(archive: ZipFile, file: Path) -> None:
    manifest = json.loads(archive.read(backup.MANIFEST))
    if manifest["format"] > backup.FORMAT:
        raise Invalid(f"{file} was written by a newer release of cbvir. Upgrade cbvir to restore it.")
    migrations = {(app, name) for app, name in manifest["migrations"]}
    schema.require_known(migrations, str(file))
    if manifest["files"]:
        for name in archive.namelist():
            if name.startswith(backup.FILES):
                _store(name.removeprefix(backup.FILES), archive.open(name))
    else:
        _copy_files_beside(file)

    schema.move_to(migrations)
    models = schema.models_at(migrations)
    with transaction.atomic(), connection.cursor() as cursor:  # foreign keys are checked at its end
        for model in models:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            _load(archive, model)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_files_beside(file: Path) -> None:
    """A routine backup leaves the files, which never change, in the home that it lies in."""
    folder = file.resolve().parent.parent / Path(settings.MEDIA_ROOT).name
    if not folder.is_dir() and not (folder.parent / "secret-key").exists():
        raise Invalid(f"{file} holds no uploads or thumbnails. Restore it from where it was made, beside them.")
    earlier = FileSystemStorage(folder)
    for name in backup.stored_names(earlier):
        _store(name, earlier.open(name))


def _store(name: str, content: Any) -> None:
    with content:
        if not default_storage.exists(name):
            try:
                default_storage.save(name, File(content))
            except BaseException:
                default_storage.delete(name)  # or a second try would take half a file for the whole
                raise


def _load(archive: ZipFile, model: type[Model]) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    with archive.open(backup.table_file(model)) as lines:
        columns = json.loads(lines.readline())
        rows = (zip(columns, json.loads(line), strict=True) for line in lines)
        for batch in chunked(rows, BATCH):
            model._base_manager.bulk_create(
                model(**{name: fields[name].to_python(value) for name, value in row}) for row in batch
            )
