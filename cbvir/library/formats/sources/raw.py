"""Camera RAW, through LibRaw: the embedded preview, or the developed sensor data where there is no good preview."""

import re
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

import rawpy
from PIL import Image
from PIL.ExifTags import IFD

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.pixels import Pixels
from cbvir.library.formats.sources.base import Source
from cbvir.library.formats.sources.jpeg import Jpeg
from cbvir.library.formats.tiff_tags import exif_tags

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_SMALLEST_GOOD_PREVIEW = 640
_MEGAPIXELS_TO_DEVELOP = 65


class Raw(Source):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.raw = rawpy.RawPy()
        self.raw.open_buffer(file)
        sizes = self.raw.sizes
        self.size = (sizes.width, sizes.height)
        self.orientation = _ORIENTATION_OF_FLIP[sizes.flip]
        self.preview = self._find_preview()
        self.megapixel_limit = 250 if self.preview else _MEGAPIXELS_TO_DEVELOP
        self.blocks = self._read_blocks()

    def pixels(self, longest: int) -> Pixels:
        small_preview = None
        if self.preview:
            with suppress(OSError):
                pixels = self._upright_preview(self.preview, longest)
                if max(self.preview.size) >= min(_SMALLEST_GOOD_PREVIEW, *self.size):
                    return pixels
                small_preview = pixels
        try:
            return self._developed(longest)
        except (rawpy.LibRawError, MemoryError):
            if not small_preview:
                raise
        small_preview.note = "Only the small preview in this RAW file could be read."
        return small_preview

    def _find_preview(self) -> Jpeg | Image.Image | None:
        with suppress(Exception):  # none, or a broken one
            thumb = self.raw.extract_thumb()
            if isinstance(thumb.data, bytes):
                preview = Jpeg(BytesIO(thumb.data))
                preview.check_size()
                return preview
            return Image.fromarray(thumb.data.squeeze())
        return None

    def _upright_preview(self, preview: Jpeg | Image.Image, longest: int) -> Pixels:
        pixels = preview.pixels(longest) if isinstance(preview, Jpeg) else Pixels.of(preview)
        # Most previews lie as the sensor does, and a few are stored upright.
        if (pixels.size[0] >= pixels.size[1]) != (self.size[0] >= self.size[1]):
            pixels.orientation = 1
        elif self.orientation != 1:
            pixels.orientation = self.orientation
        return pixels

    def _developed(self, longest: int) -> Pixels:
        if self.size[0] * self.size[1] > _MEGAPIXELS_TO_DEVELOP * 1_000_000:
            raise MemoryError
        developed = self.raw.postprocess(use_camera_wb=True, half_size=max(self.size) >= 2 * longest, user_flip=0)
        return Pixels.of(Image.fromarray(developed.squeeze()), self.orientation)

    def _read_blocks(self) -> Blocks:
        """Most makers use TIFF's tags, Canon's CR3 has boxes, and the rest keep EXIF only in the preview."""
        self.file.seek(0)
        head = self.file.read(1_000_000)
        blocks = Blocks.of_tiff(self.file) if head[:2] in (b"II", b"MM") else _cr3_blocks(head)
        if isinstance(self.preview, Jpeg):
            blocks.exif = self.preview.blocks.exif | blocks.exif
            blocks.xmp = blocks.xmp or self.preview.blocks.xmp
        return blocks


def _cr3_blocks(head: bytes) -> Blocks:
    boxes = {box[1]: exif_tags(head[box.end() :]) for box in re.finditer(rb"CMT([124])(?=II\*\0|MM\0\*)", head)}
    gps = {int(IFD.GPSInfo): boxes[b"4"]} if b"4" in boxes else {}
    start = head.find(b"<x:xmpmeta")
    packet = head[start : head.find(b"</x:xmpmeta>") + len(b"</x:xmpmeta>")] if start >= 0 else b""
    return Blocks(boxes.get(b"1", {}) | boxes.get(b"2", {}) | gps, xmp=packet)
