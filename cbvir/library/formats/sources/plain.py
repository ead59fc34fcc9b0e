"""Formats that Pillow reads with no further help."""

from typing import BinaryIO

from PIL import AvifImagePlugin, BmpImagePlugin, GifImagePlugin, ImageFile, WebPImagePlugin
from PIL.ExifTags import Base

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.pixels import Pixels
from cbvir.library.formats.sources.base import Source, orientation_in


class PillowSource(Source):
    plugin: type[ImageFile.ImageFile]
    megapixel_limit = 300

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.image = self.open_image()
        self.size = self.image.size
        self.blocks = self.read_blocks()
        self.orientation = orientation_in(self.blocks)

    def open_image(self) -> ImageFile.ImageFile:
        return self.plugin(self.file)

    def read_blocks(self) -> Blocks:
        return Blocks.of_info(self.image.info)

    def pixels(self, longest: int) -> Pixels:
        return Pixels.of(self.image, self.orientation)


class Bmp(PillowSource):
    plugin = BmpImagePlugin.BmpImageFile


class Gif(PillowSource):
    plugin = GifImagePlugin.GifImageFile


class WebP(PillowSource):
    plugin = WebPImagePlugin.WebPImageFile
    megapixel_limit = 75


class Avif(PillowSource):
    plugin = AvifImagePlugin.AvifImageFile
    megapixel_limit = 80

    def read_blocks(self) -> Blocks:
        blocks = super().read_blocks()
        # Only the container's rotation counts. Pillow reports it as EXIF, and XMP must not stand in for it.
        blocks.exif.setdefault(Base.Orientation, 1)
        return blocks
