"""Camera RAW, through LibRaw: the embedded preview, or the developed sensor data where there is no good preview."""

from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

import rawpy
from PIL import Image
from PIL.ExifTags import IFD

from cbvir.library.formats.errors import Unreadable
from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.sources.base import Pixels, Source, turned
from cbvir.library.formats.sources.jpeg import Jpeg
from cbvir.library.formats.tiff_tags import exif_tags

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_SMALLEST_GOOD_PREVIEW = 640
_LARGEST_TO_DEVELOP = 110_000_000


class Raw(Source):
    megapixel_limit = 250

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.raw = rawpy.RawPy()
        self.raw.open_buffer(file)
        sizes = self.raw.sizes
        self.size = (sizes.width, sizes.height)
        self.orientation = _ORIENTATION_OF_FLIP[sizes.flip]
        self.preview = self._preview()
        self.blocks = self._read_blocks()

    def pixels(self, longest: int) -> Pixels:
        preview = self.preview.pixels(longest) if isinstance(self.preview, Jpeg) else self.preview
        return preview or self._developed(longest)

    def _preview(self) -> Jpeg | Pixels | None:
        with suppress(Exception):
            thumb = self.raw.extract_thumb()
            if thumb.format == rawpy.ThumbFormat.JPEG:
                return Jpeg(BytesIO(thumb.data))
        return None

    def _developed(self, longest: int) -> Pixels:
        half = max(self.size) >= 2 * longest
        developed = self.raw.postprocess(use_camera_wb=True, half_size=half, user_flip=0)
        return Pixels.of(Image.fromarray(developed), self.orientation)

    def _read_blocks(self) -> Blocks:
        return Blocks.of_tiff(self.file)
