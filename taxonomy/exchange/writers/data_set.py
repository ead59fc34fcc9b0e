"""A folder for each class, with copies of its members' originals."""

import hashlib
import io
import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

from cbvir import file_names
from cbvir.tables import write_table
from taxonomy.exchange.hierarchy import Hierarchy
from taxonomy.exchange.records import File, Picture, Snapshot

INDEX, LEFT_OUT = "images.csv", "left-out.csv"
ABOUT_A_PICTURE = ("image_id", "source", "path", "checksum")


def files(snapshot: Snapshot, open_original: Callable[[Picture], BinaryIO]) -> Iterator[File]:
    """A picture goes into its most specific categories only, so that a class does not repeat the ones below it."""
    hierarchy, names = Hierarchy(snapshot.concepts), file_names.Names(INDEX, LEFT_OUT)
    folders = {pk: names.take(concept.name) for pk, concept in sorted(snapshot.concepts.items())}
    index, left_out = [], []
    for picture in snapshot.pictures():
        members = {filing.category: filing for filing in picture.filings if filing.is_member}
        about = (picture.id, picture.source, picture.path, picture.checksum)
        for category in hierarchy.most_specific(members):
            try:
                content = _unchanged(open_original(picture), picture.checksum)
            except OSError as error:
                left_out.append((*about, error.strerror))
                break
            name = f"{folders[category]}/{file_names.safe(f'{picture.id}_{posixpath.basename(picture.path)}')}"
            filing = members[category]
            index.append((name, snapshot.concepts[category].name, category, filing.confidence, filing.state, *about))
            yield File(name, content)
    yield _table(INDEX, ("file", "category", "category_id", "confidence", "state", *ABOUT_A_PICTURE), index)
    if left_out:
        yield _table(LEFT_OUT, (*ABOUT_A_PICTURE, "reason"), left_out)


def _unchanged(content: Any, checksum: str) -> BinaryIO:
    if checksum and hashlib.file_digest(content, "sha256").hexdigest() != checksum:
        content.close()
        raise OSError(0, "The file has changed")
    content.seek(0)
    return content


def _table(name: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> File:
    write_table(text := io.StringIO(newline=""), columns, rows)
    return File(name, io.BytesIO(text.getvalue().encode()))
