"""The fields that the three standards share, and the cleaning of their values."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from bs4 import UnicodeDammit

LONGEST_TEXT = 10_000
MOST_KEYWORDS = 1_000

UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_BOILERPLATE = re.compile(
    r"(olympus|minolta|konica minolta|sanyo|samsung|kodak|sigma|ge)? ?digital (still )?camera|sony dsc|samsung csc"
    r"|<(samsung|kenox|digimax|vluu)[^>]*>|<?digimax .*|exif_jpeg_\w+|dcim[\\/]\d{3}\w+([\\/][\w.]*)?|default"
    r"|created with (the )?gimp|(oplus|mde|dav|sdr|hdr|cof|rbt|ptr|bst|nor|rhdr|edf)(_\d+)?|my beautiful picture"
    r"|file written by adobe photoshop.*|[-_.*? ]*",
    re.IGNORECASE,
)
_MOMENT = re.compile(r"(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d)(?:[T ]+(\d\d):?(\d\d)(?::?(\d\d))?)?)?)?")


@dataclass(frozen=True)
class Metadata:
    caption: str = ""
    title: str = ""
    creator: str = ""
    rights: str = ""
    place: str = ""
    rating: int | None = None  # 0 to 5 stars, or -1 for rejected
    taken: str = ""  # ISO 8601, as far as it is known, and as the clock at that place showed it
    latitude: float | None = None
    longitude: float | None = None
    keywords: tuple[str, ...] = ()
    credit: str = ""
    reference: str = ""
    encoding_guessed: bool = field(default=False, compare=False)

    def texts(self) -> set[str]:
        return {value for value in (*vars(self).values(), *self.keywords) if isinstance(value, str)}


class Decoder:
    """For text that names no encoding. What is not Unicode is taken for Western European, and that is noted."""

    has_guessed = False

    def __call__(self, data: bytes) -> str:
        if not data:
            return ""
        text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
        self.has_guessed |= text.contains_replacement_characters or "utf" not in str(text.original_encoding)
        return text.unicode_markup or ""


def clean(text: str) -> str:
    text = UNPRINTABLE.sub("", text[:LONGEST_TEXT]).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text).strip()


def written_by_a_person(text: str) -> str:
    return "" if _BOILERPLATE.fullmatch(text) else text


def joined(parts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, parts)))


def moment(text: str) -> str:
    """The wall-clock time in EXIF's, IPTC's or XMP's spelling. They leave out what is unknown, or write zeros."""
    if not (match := _MOMENT.match(text)):
        return ""
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        whole = datetime(year, month or 1, day or 1, hour, minute, second).isoformat()
    except ValueError:
        return ""
    known = 4 if not month else 7 if not day else 10 if match[4] is None else None
    return whole[:known] if year >= 1000 else ""


def stars(value: object) -> int | None:
    try:
        rating = round(float(str(value)))
    except (ValueError, OverflowError):
        return None
    return rating if -1 <= rating <= 5 else None


def degrees(parts: Iterable[object], direction: str) -> float | None:
    """Degrees, minutes and seconds as one signed number."""
    try:
        value = sum(float(str(part)) / 60**place for place, part in enumerate(parts))
    except ValueError:
        return None
    return -abs(value) if direction.upper().startswith(("S", "W")) else value


def position(latitude: float | None, longitude: float | None) -> tuple[float, float] | tuple[None, None]:
    """Both or neither. Cameras with no satellite fix write zeros."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return None, None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else (None, None)


def merged_keywords(keywords: Iterable[str]) -> tuple[str, ...]:
    """Drop repeats, flat keywords that a hierarchy holds, and hierarchies that a longer one continues."""
    paths: dict[tuple[str, ...], str] = {}
    for keyword in keywords:
        levels = [" ".join(level.split()) for level in keyword.split("|") if level.strip()]
        if levels and len(paths) < MOST_KEYWORDS:
            paths.setdefault(tuple(level.casefold() for level in levels[:32]), "|".join(levels[:32]))
    covered = {path[:length] for path in paths for length in range(1, len(path))}
    covered |= {(level,) for path in paths if len(path) > 1 for level in path}
    return tuple(keyword for path, keyword in paths.items() if path not in covered)
