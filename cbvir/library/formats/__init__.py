"""Picture files, known by their content: what they say about themselves, and their pixels. See docs/formats.md."""

from cbvir.library.formats.decoding import Decoded, decode
from cbvir.library.formats.describing import Description, describe
from cbvir.library.formats.errors import NotAPicture, Unreadable
from cbvir.library.formats.kinds import PICTURE_SUFFIXES
from cbvir.library.formats.metadata import Metadata

__all__ = ["PICTURE_SUFFIXES", "Decoded", "Description", "Metadata", "NotAPicture", "Unreadable", "decode", "describe"]
