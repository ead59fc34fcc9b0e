"""Pictures as a ZIP with a table of their credits, made as it is sent."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO

from django.http import StreamingHttpResponse
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header

from cbvir import file_names
from cbvir.archives import zipped
from cbvir.errors import Unavailable
from cbvir.library import originals, previews
from cbvir.library.models import Image
from cbvir.tables import write_table

CREDITS = "credits.csv"
COLUMNS = ("title", "caption", "creator", "credit", "rights", "reference", "date", "place")


@dataclass(frozen=True)
class Edition:
    """The form in which pictures are handed out."""

    name: Callable[[Image], str]
    open: Callable[[Image], BinaryIO]  # raises Unavailable
    columns: tuple[str, ...]


def _rendering(image: Image) -> BinaryIO:
    return io.BytesIO(previews.preview_of(image) or previews.small(image))


ORIGINALS = Edition(lambda image: image.name, originals.opened, (*COLUMNS, "id", "path"))
# Made from the pixels alone, so that no position survives in a maker's note, an embedded preview or a trailer.
RENDERINGS = Edition(lambda image: f"{PurePosixPath(image.name).stem}.jpg", _rendering, COLUMNS)


def archive(name: str, images: Iterable[Image], edition: Edition) -> StreamingHttpResponse:
    response = StreamingHttpResponse(zipped(_files(list(images), edition)), content_type="application/zip")
    response["Content-Disposition"] = content_disposition_header(True, f"{file_names.safe(name)}.zip") or ""
    add_never_cache_headers(response)
    return response


def _files(images: list[Image], edition: Edition) -> Iterator[tuple[str, BinaryIO]]:
    """A picture that cannot be read keeps its row, with the reason."""
    names, rows = file_names.Names(CREDITS), []
    for image in images:
        details = [getattr(image, column) for column in edition.columns]
        try:
            content = edition.open(image)
        except Unavailable as reason:
            rows.append(["", *details, f"{edition.name(image)} is left out. {reason}"])
            continue
        wanted = PurePosixPath(edition.name(image))
        name = names.take(wanted.stem, wanted.suffix)
        rows.append([name, *details, ""])
        yield name, content
    write_table(text := io.StringIO(newline=""), ("file", *edition.columns, "note"), rows)
    yield CREDITS, io.BytesIO(text.getvalue().encode("utf-8-sig"))  # the mark tells Excel
