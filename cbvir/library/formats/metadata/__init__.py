"""Captions, keywords and the like, merged from a sidecar, XMP, IPTC and EXIF."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from PIL.ExifTags import Base

from cbvir.library.formats.metadata import exif, iptc, photoshop, xmp
from cbvir.library.formats.metadata.values import Metadata, merged_keywords
from cbvir.library.formats.tiff_tags import Tags, exif_tags

__all__ = ["Blocks", "Metadata", "read_metadata"]


@dataclass
class Blocks:
    """The metadata in a file, found but not yet interpreted."""

    exif: Tags = field(default_factory=dict)
    iptc: bytes = b""
    xmp: bytes = b""

    @classmethod
    def of_info(cls, info: Mapping[Any, Any]) -> "Blocks":
        """From the `info` of Pillow or libheif."""
        return cls(exif_tags(bytes(info.get("exif") or b"")), xmp=info.get("xmp") or b"")

    @classmethod
    def of_tiff(cls, file: IO[bytes]) -> "Blocks":
        tags = exif_tags(file)
        records, resources, packet = (
            exif.as_bytes(tags.get(tag)) for tag in (Base.IPTCNAA, Base.ImageResources, Base.XMLPacket)
        )
        return cls(tags, records or photoshop.resources(resources).get(photoshop.IPTC, b""), packet)


def read_metadata(blocks: Blocks, sidecar: bytes) -> Metadata:
    """Each field comes from the first source that has it. Keywords come from all of them."""
    beside, embedded = _read(xmp.read, sidecar), _read(xmp.read, blocks.xmp)
    records, tags = _read(iptc.read, blocks.iptc), _read(exif.read, blocks.exif)
    sources = (beside, embedded, records, tags)
    fields: dict[str, Any] = {}
    for source in reversed(sources):
        fields |= {name: value for name, value in vars(source).items() if value not in (None, "")}
    # Editors often copy the camera's date without its time, or put the date of their own file in XMP.
    fields["taken"] = beside.taken or tags.taken or embedded.taken or records.taken
    fields["keywords"] = merged_keywords(keyword for source in sources for keyword in source.keywords)
    guesses = {text for source in sources if source.encoding_guessed for text in source.texts() if not text.isascii()}
    fields["encoding_guessed"] = not guesses.isdisjoint(Metadata(**fields).texts())
    return Metadata(**fields)


def _read(reader: Callable[[Any], Metadata], block: bytes | Tags) -> Metadata:
    with suppress(Exception):  # broken metadata never stops a picture
        if block:
            return reader(block)
    return Metadata()
