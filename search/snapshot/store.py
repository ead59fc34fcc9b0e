"""Reads and renews a recipe's snapshot.

A folder holds the vectors in a file that only grows, and one archive that says how much of it counts. The archive is
replaced in one step and under a lock, so a reader needs no lock and a writer may be killed at any moment.
"""

import contextlib
import os
import secrets
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from django.conf import settings
from filelock import FileLock

from cbvir import revisions
from cbvir.errors import Unavailable
from cbvir.library.models import LIBRARY_REVISION
from search.models import Recipe
from search.snapshot.codes import TRAINING_PER_LIST, Codes, list_count
from search.snapshot.rows import Rows
from search.space import NO_IDS, Ids

ARCHIVE = "snapshot-1.npz"  # raise the number when the format changes
CHUNK = 5000
GROWTH = 3  # a library this many times as large as the one that the lists were made for gets new ones
WITNESSES = 64


@dataclass(frozen=True)
class Snapshot:
    """Every vector up to `revision`. An image's last row counts."""

    revision: int
    ids: Ids  # of the rows
    rows: Rows
    codes: Codes | None  # a model's only: the other recipes' distances are too fine for them
    built_for: int  # rows


def read(recipe: Recipe) -> Snapshot | None:
    """None if there is none, or it is damaged, or it is of another history than the database's."""
    folder = _folder(recipe)
    try:
        with np.load(folder / ARCHIVE) as archive:
            ids, codes = archive["ids"], Codes.unpacked(archive["codes"]) if "codes" in archive else None
            rows = Rows(folder / str(archive["rows"]), len(ids), int(archive["width"]), recipe.stored_type)
            snapshot = Snapshot(int(archive["revision"]), ids, rows, codes, int(archive["built_for"]))
    except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        return None
    return snapshot if _agrees(recipe, snapshot) else None


def renewed(recipe: Recipe, allowed_backlog: int) -> Snapshot | None:
    """One that lacks fewer vectors than that, which another process may just have written."""
    folder = _folder(recipe)
    try:
        for made in (folder.parent, folder):
            made.mkdir(mode=0o700, exist_ok=True)
        with FileLock(folder / "lock", mode=0o600):
            earlier = read(recipe)
            backlog = recipe.written_after(earlier.revision if earlier else 0).count()
            if backlog < allowed_backlog:
                return earlier
            is_outgrown = earlier and len(earlier.ids) + backlog > GROWTH * earlier.built_for
            snapshot = _extended(recipe, None if is_outgrown else earlier)
            _publish(snapshot, folder)
            _tidy(snapshot, folder)
            return snapshot
    except OSError as error:
        raise Unavailable(
            "The search index cannot be written in {parent}: {strerror}.", parent=folder.parent, strerror=error.strerror
        ) from error


def _folder(recipe: Recipe) -> Path:
    return Path(settings.HOME) / "index" / f"{recipe.pk}-{recipe.created:%Y%m%d%H%M%S%f}"


def _agrees(recipe: Recipe, snapshot: Snapshot) -> bool:
    """A database that was put back from an earlier copy counts the same revisions again, for other vectors."""
    if snapshot.revision > revisions.current(LIBRARY_REVISION):
        return False
    latest = np.arange(len(snapshot.ids))[-WITNESSES:]
    kept = dict(zip(snapshot.ids[latest].tolist(), map(recipe.pack, snapshot.rows.read(latest)), strict=True))
    stored = recipe.vectors.filter(image__in=kept).values_list("image", "revision", "data")
    agreeing = [
        kept[image] == bytes(data) for image, revision, data in stored if data and revision <= snapshot.revision
    ]
    return bool(agreeing) and all(agreeing)


def _extended(recipe: Recipe, earlier: Snapshot | None) -> Snapshot:
    revision, known = revisions.current(LIBRARY_REVISION), len(earlier.ids) if earlier else 0
    file = earlier.rows.file if earlier else _folder(recipe) / f"{secrets.token_hex(8)}.rows"
    parts, width = [earlier.ids if earlier else NO_IDS], earlier.rows.width if earlier else 0
    try:
        with _opened(file) as out:
            out.seek(known * earlier.rows.row_bytes if earlier else 0)  # over whatever a killed writer left
            for images, data in recipe.chunks(earlier.revision if earlier else 0, revision):
                out.write(b"".join(data))
                parts.append(images)
                width = recipe.unpack(data[:1]).shape[1]
            _flush(out)
    except OSError:
        if not earlier:
            file.unlink(missing_ok=True)  # the disk may be full
        raise
    ids = np.concatenate(parts)
    rows, codes = Rows(file, len(ids), width, recipe.stored_type), earlier.codes if earlier else None
    if recipe.kind == Recipe.Kind.MODEL:
        codes = codes or _trained(rows)
        for start in range(known, len(ids), CHUNK):
            codes.add(rows.read(np.arange(start, min(start + CHUNK, len(ids)))), ids[start : start + CHUNK])
    return Snapshot(revision, ids, rows, codes, earlier.built_for if earlier else len(ids))


def _trained(rows: Rows) -> Codes:
    lists = list_count(rows.count)
    sample = np.random.default_rng(0).choice(rows.count, min(rows.count, TRAINING_PER_LIST * lists), replace=False)
    return Codes.trained(rows.read(sample), lists)


def _publish(snapshot: Snapshot, folder: Path) -> None:
    unfinished, rows = folder / "unfinished", snapshot.rows
    facts: dict[str, Any] = {
        "revision": snapshot.revision,
        "built_for": snapshot.built_for,
        "rows": rows.file.name,
        "width": rows.width,
    }
    if snapshot.codes:
        facts["codes"] = snapshot.codes.packed()
    with _opened(unfinished) as out:
        out.truncate()
        np.savez(out, ids=snapshot.ids, **facts)
        _flush(out)
    unfinished.replace(folder / ARCHIVE)


def _tidy(snapshot: Snapshot, folder: Path) -> None:
    """Windows keeps a file that some process has mapped, until a later turn."""
    for file in set(folder.glob("*.rows")) - {snapshot.rows.file}:
        with contextlib.suppress(OSError):
            file.unlink()
    for other in set(folder.parent.iterdir()) - set(map(_folder, Recipe.objects.all())):
        shutil.rmtree(other, ignore_errors=True)


def _opened(file: Path) -> BinaryIO:
    file.touch(mode=0o600)
    return file.open("r+b")


def _flush(out: BinaryIO) -> None:
    out.flush()
    os.fsync(out.fileno())
