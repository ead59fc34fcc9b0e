"""What every format's reader offers."""

import re
from abc import ABC, abstractmethod
from typing import BinaryIO

from PIL.ExifTags import Base

from cbvir.library.formats.errors import Unreadable
from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.pixels import Pixels, Size

MEMORY_FOR_PIXELS = 1_200_000_000
LONGEST_SIDE = 100_000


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
        return (self.size[1], self.size[0]) if self.orientation >= 5 else self.size

    def check_size(self) -> None:
        width, height = self.upright_size
        if min(width, height) < 1:
            raise Unreadable("The picture has no pixels.")
        if max(width, height) > LONGEST_SIDE:
            raise Unreadable(f"The picture is {max(width, height):,} pixels long, and the limit is {LONGEST_SIDE:,}.")
        if width * height > self.megapixel_limit * 1_000_000:
            raise Unreadable(
                f"The picture has {width * height / 1e6:,.0f} megapixels ({width} by {height}), and the limit for "
                f"this kind of file is {self.megapixel_limit:,}. Save a smaller copy."
            )


def megapixels_within_budget(bytes_per_pixel: float) -> int:
    return min(1000, int(MEMORY_FOR_PIXELS / bytes_per_pixel / 1_000_000))


def orientation_in(blocks: Blocks) -> int:
    stated = blocks.exif.get(Base.Orientation)
    if stated is None and (match := re.search(rb"tiff:Orientation(?:=[\"']|>)(\d)", blocks.xmp)):
        stated = int(match[1])
    return int(stated) if stated and stated in range(1, 9) else 1
