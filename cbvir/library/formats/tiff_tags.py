"""Read TIFF directories, which hold the EXIF of every format and the layout of most camera RAW files."""

import re
from contextlib import suppress
from io import BytesIO
from typing import IO, Any

from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from PIL.TiffTags import ASCII, UNDEFINED

Tags = dict[int, Any]

_SENSOR_PHOTOMETRICS = (32803, 34892)  # a colour filter array, linear raw
_SENSOR_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)  # Sony, Epson, Samsung, Nikon, Kodak, Pentax
_UTF8 = 129


class _Directory(ImageFileDirectory_v2):
    """EXIF 3 has a type for UTF-8 text, and Pillow drops the tags that use it."""

    _load_dispatch = ImageFileDirectory_v2._load_dispatch | {_UTF8: ImageFileDirectory_v2._load_dispatch[ASCII]}


def directory(file: IO[bytes], offset: Any = None) -> Tags:
    """The readable tags at `offset`, or of the first directory. A broken directory has none."""
    tags: Tags = {}
    with suppress(Exception):
        file.seek(0)
        header = file.read(16)
        if header[2:4] not in (b"+\0", b"\0+"):  # Olympus and Panasonic put their own magic number on a classic TIFF
            header = (b"II*\0" if header.startswith(b"II") else b"MM\0*") + header[4:8]
        found = _Directory(header)
        file.seek(found.next if offset is None else offset)
        found.load(file)
        for tag in list(found):
            with suppress(Exception):
                if tag == Base.IPTCNAA:  # bytes, though Photoshop declares them as 32-bit numbers
                    found.tagtype[tag] = UNDEFINED
                tags[tag] = found[tag]
    return tags


def exif_tags(source: IO[bytes] | bytes) -> Tags:
    """The first directory joined with the EXIF directory. The GPS directory stands under its own tag."""
    file = BytesIO(re.sub(rb"^(Exif\0\0)+", b"", source)) if isinstance(source, bytes) else source
    tags = directory(file)
    if IFD.Exif in tags:
        tags = directory(file, tags[IFD.Exif]) | tags
    if IFD.GPSInfo in tags:
        tags[IFD.GPSInfo] = directory(file, tags[IFD.GPSInfo])
    return tags


def as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def holds_sensor_data(file: IO[bytes]) -> bool:
    """Whether a TIFF is a camera's RAW file, whose first picture is only a thumbnail."""
    first = directory(file)
    children = [directory(file, offset) for offset in as_tuple(first.get(Base.SubIFDs, ()))[:8]]
    return any(
        tags.get(Base.PhotometricInterpretation) in _SENSOR_PHOTOMETRICS
        or tags.get(Base.Compression) in _SENSOR_COMPRESSIONS
        for tags in [first, *children]
    )
