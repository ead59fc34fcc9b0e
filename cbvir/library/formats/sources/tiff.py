"""TIFF and BigTIFF: the first page."""

from typing import BinaryIO

from PIL.TiffImagePlugin import TiffImageFile

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.sources.base import Pixels, Source


class Tiff(Source):
    megapixel_limit = 300
    orientation = 1  # Pillow turns a TIFF itself

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.image = TiffImageFile(file)
        self.size = self.image.size
        self.blocks = Blocks.of_tiff(file)

    def pixels(self, longest: int) -> Pixels:
        return Pixels.of(self.image)
