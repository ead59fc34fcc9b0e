"""What every format's reader offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from PIL import Image
from PIL.ExifTags import Base

from cbvir.library.formats.errors import Unreadable
from cbvir.library.formats.metadata import Blocks

Size = tuple[int, int]


@dataclass
class Pixels:
    """Decoded pixels as they are stored. They are handed out in bands, so that nothing needs a second full copy."""

    size: Size
    rows: Callable[[int, int], Image.Image]
    profile: bytes | None = None
    orientation: int = 1
    note: str = ""
    white: int | None = None  # the value of white in deep grey, where the file states it

    @classmethod
    def of(cls, image: Image.Image, orientation: int = 1) -> "Pixels":
        image.load()
        return cls(
            image.size,
            lambda top, bottom: image.crop((0, top, image.width, bottom)),
            image.info.get("icc_profile"),
            orientation,
        )


class Source(ABC):
    """An open picture file, of which only the headers have been read."""

    size: Size  # as stored, before `orientation` applies
    orientation: int  # as EXIF numbers it
    blocks: Blocks
    megapixel_limit: int

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    @abstractmethod
    def pixels(self, longest: int) -> Pixels:
        """Decode, at a reduced size of at least `longest` where the format can."""

    @property
    def upright_size(self) -> Size:
        return turned(self.size, self.orientation)

    def check_size(self) -> None:
        width, height = self.upright_size
        if min(width, height) < 1:
            raise Unreadable("The picture has no pixels.")
        if width * height > self.megapixel_limit * 1_000_000:
            raise Unreadable(
                f"The picture has {width * height / 1e6:,.0f} megapixels ({width} by {height}), and the limit for "
                f"this kind of file is {self.megapixel_limit:,}. Save a smaller copy."
            )


def turned(size: Size, orientation: int) -> Size:
    return (size[1], size[0]) if orientation >= 5 else size


def fitted(size: Size, longest: int) -> Size:
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def orientation_in(blocks: Blocks) -> int:
    stated = blocks.exif.get(Base.Orientation)
    if stated is None and (match := re.search(rb"tiff:Orientation(?:=[\"']|>)(\d)", blocks.xmp)):
        stated = int(match[1])
    return int(stated) if stated in range(1, 9) else 1
