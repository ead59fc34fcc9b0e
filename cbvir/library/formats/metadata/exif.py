"""EXIF, with the tags that Windows Explorer adds."""

from typing import Any

from PIL.ExifTags import GPS, IFD, Base

from cbvir.library.formats.metadata import values
from cbvir.library.formats.tiff_tags import Tags, as_tuple


def read(tags: Tags) -> values.Metadata:
    gps, decode = tags.get(IFD.GPSInfo, {}), values.Decoder()

    def text(group: Tags, tag: int, parts: int = 1) -> str:
        return values.joined(values.clean(decode(part)) for part in as_bytes(group.get(tag)).split(b"\0")[:parts])

    latitude, longitude = values.position(
        values.degrees(as_tuple(gps.get(GPS.GPSLatitude)), text(gps, GPS.GPSLatitudeRef)),
        values.degrees(as_tuple(gps.get(GPS.GPSLongitude)), text(gps, GPS.GPSLongitudeRef)),
    )
    return values.Metadata(
        caption=values.written_by_a_person(text(tags, Base.ImageDescription))
        or values.written_by_a_person(_windows_text(tags, Base.XPComment)),
        title=values.written_by_a_person(_windows_text(tags, Base.XPTitle)),
        creator=text(tags, Base.Artist) or _windows_text(tags, Base.XPAuthor),
        rights=text(tags, Base.Copyright, parts=2),  # the photographer's and the editor's
        rating=values.stars(tags.get(Base.Rating)),
        taken=values.moment(text(tags, Base.DateTimeOriginal)) or values.moment(text(tags, Base.DateTimeDigitized)),
        latitude=latitude,
        longitude=longitude,
        keywords=tuple(_windows_text(tags, Base.XPKeywords).split(";")),
        encoding_guessed=decode.has_guessed,
    )


def as_bytes(value: Any) -> bytes:
    """A tag's bytes, whichever type the writer declared. Pillow hands out text as Latin-1."""
    if isinstance(value, tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        return value.encode("latin-1", "replace")
    return value if isinstance(value, bytes) else b""


def _windows_text(tags: Tags, tag: int) -> str:
    return values.clean(as_bytes(tags.get(tag)).decode("utf-16-le", "ignore"))
