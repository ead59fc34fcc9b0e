"""What a picture's headers say."""

from dataclasses import dataclass
from typing import BinaryIO

from cbvir.library.formats.metadata import Metadata, read_metadata
from cbvir.library.formats.sources import opened


@dataclass(frozen=True)
class Description:
    format: str
    width: int
    height: int
    metadata: Metadata


def describe(file: BinaryIO, sidecar: bytes | None = None) -> Description:
    """The format, upright size and metadata, without decoding pixels. Raises NotAPicture or Unreadable."""
    with opened(file) as (name, source):
        return Description(name, *source.upright_size, read_metadata(source.blocks, sidecar or b""))
