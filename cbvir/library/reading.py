"""Everything that parses an original. It runs in child processes, and imports no Django models."""

import hashlib
import io
import os
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from cbvir.children import CHILD_FAILURES, Children
from cbvir.errors import Unavailable
from cbvir.library.kinds.base import Original

if TYPE_CHECKING:
    from PIL.Image import Image

    from cbvir.library.formats import Description

Result = TypeVar("Result")

SECONDS = 120
GIGABYTES = 2.5
QUALITY, QUALITY_IF_SMALL, SMALL_SIDE = 85, 95, 448
SAMPLE_BYTES = 32 * 1024

DECODERS = min(max((os.cpu_count() or 1) // 2, 2), 6)  # a decode takes about half of the model's time

INGEST = Children(DECODERS, seconds=SECONDS, gigabytes=GIGABYTES, urgent=False)
PREVIEWS = Children(1, seconds=SECONDS, gigabytes=GIGABYTES)  # of its own, so that nobody waits behind an ingest
UPLOADS = Children(1, seconds=SECONDS, gigabytes=GIGABYTES)


@dataclass(frozen=True)
class Header:
    description: "Description"
    size: int
    sample: str


@dataclass(frozen=True)
class Rendering:
    jpeg: bytes
    note: str
    sample: str
    checksum: str


@dataclass(frozen=True)
class Failure:
    reason: str
    kind: str = ""  # of a file that is no picture
    is_away: bool = False  # the disk's fault, not the file's
    is_crash: bool = False


def header(original: Original) -> Header:
    from cbvir.library import formats

    with original.open() as file:
        size = file.seek(0, os.SEEK_END)
        if not size:
            raise formats.NotAPicture("empty")
        return Header(formats.describe(file, original.sidecar()), size, sample_of(file))


def checksum(original: Original) -> str:
    with original.open() as file:
        return _checksum_of(file)


def rendering(original: Original, longest: int) -> Rendering:
    from cbvir.library import formats

    with original.open() as file:
        decoded = formats.decode(file, longest)
        return Rendering(as_jpeg(decoded.picture), decoded.note, sample_of(file), _checksum_of(file))


def as_jpeg(picture: "Image") -> bytes:
    """Vectors are made from it. The model minds subsampled colour, and any artefact that shrinking does not hide."""
    quality = QUALITY if max(picture.size) >= SMALL_SIDE else QUALITY_IF_SMALL
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=quality, subsampling="4:4:4")
    return jpeg.getvalue()


def inspection(original: Original, longest: int) -> tuple[Header, Rendering]:
    return header(original), rendering(original, longest)


def sample_of(file: BinaryIO) -> str:
    """A hash of the size and of both ends, which tells most files apart without reading them."""
    size = file.seek(0, os.SEEK_END)
    digest = hashlib.sha256(str(size).encode())
    for start in (0, max(size - SAMPLE_BYTES, 0)):
        file.seek(start)
        digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def _checksum_of(file: BinaryIO) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def outcome(future: Future[Result]) -> Result | Failure:
    from cbvir.library import formats

    try:
        return future.result()
    except formats.NotAPicture as error:
        return Failure("The file is empty." if error.kind == "empty" else str(error), kind=error.kind)
    except formats.Unreadable as error:
        return Failure(str(error))
    except TimeoutError:
        return Failure(f"Reading the file took more than {SECONDS} seconds.", is_crash=True)
    except CHILD_FAILURES:
        return Failure("The file crashed its decoder, or needed too much memory.", is_crash=True)
    except OSError as error:
        return Failure(f"The file cannot be read ({error.strerror or error}).", is_away=True)
    except Unavailable:  # the library's storage, which says nothing about the file
        raise
    except Exception as error:  # whatever one file provokes, the others go on
        return Failure(f"The file could not be decoded ({type(error).__name__}).", is_crash=True)
