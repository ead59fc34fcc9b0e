"""HEIC and HEIF: the primary image."""

from typing import BinaryIO

import pi_heif
from PIL import Image

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.pixels import Pixels
from cbvir.library.formats.sources.base import Source


class Heif(Source):
    megapixel_limit = 210
    orientation = 1  # libheif applies the container's rotation. EXIF only repeats it.

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        container = pi_heif.open_heif(file, convert_hdr_to_8bit=True, remove_stride=False)
        self.image = container[container.primary_index]
        self.size = self.image.size
        self.blocks = Blocks.of_info(self.image.info)

    def pixels(self, longest: int) -> Pixels:
        data = memoryview(self.image.data)
        mode, stride, width = self.image.mode, self.image.stride, self.image.size[0]

        def rows(top: int, bottom: int) -> Image.Image:
            return Image.frombytes(
                mode, (width, bottom - top), data[top * stride : bottom * stride], "raw", mode, stride
            )

        return Pixels(self.image.size, rows, self.image.info.get("icc_profile"))
