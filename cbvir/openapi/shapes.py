"""How a view says what it answers. Nothing here runs in a request; the tests hold real answers to it.

A shape is a plain type (`int`, `datetime`, `str | None`), a tuple of the possible values, `[shape]` for an array,
`{"key": shape}` for an object, or one of these classes.
"""

from dataclasses import dataclass
from typing import Any


class Shape:
    """An object that has a name in the schema. It has the fields of its bases too."""

    def __init__(self, name: str, /, *bases: "Shape", **fields: Any) -> None:
        self.name = name
        self.fields: dict[str, Any] = {key: value for base in bases for key, value in base.fields.items()} | fields


@dataclass(frozen=True)
class Paged:
    of: Any


@dataclass(frozen=True)
class Keyed:
    """An object whose keys are data."""

    of: Any


@dataclass(frozen=True)
class OrNull:
    of: Any


@dataclass(frozen=True)
class Sometimes:
    """A field that may be absent."""

    of: Any


class File:
    def __init__(self, *media_types: str) -> None:
        self.media_types = media_types


JPEG = File("image/jpeg")
IMAGE_PATH = Shape("ImagePath", id=int, path=str)
ERROR = Shape("Error", error={"code": str, "message": str})
