"""Photoshop's PSD and PSB: the flattened picture that is stored after the layers.

Pillow reads neither 16-bit files nor PSB, and takes a saved selection for transparency. The flattened picture is
already on white, so only its colour channels are read.
"""

import struct
from os import SEEK_CUR
from typing import BinaryIO

import numpy as np
from PIL import Image

from cbvir.library.formats.metadata import Blocks, photoshop
from cbvir.library.formats.pixels import Pixels
from cbvir.library.formats.sources.base import Source
from cbvir.library.formats.tiff_tags import exif_tags

_MODES = {0: "L", 1: "L", 2: "P", 3: "RGB", 4: "CMYK", 7: "L", 8: "L", 9: "LAB"}


class Psd(Source):
    megapixel_limit = 300
    orientation = 1

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        version, self.channels, height, width, self.depth, mode = struct.unpack(">4xH6xHIIHH", file.read(26))
        self.size, self.mode, self.large = (width, height), _MODES[mode], version == 2
        self.palette = file.read(self._number(4))
        self.resources = photoshop.resources(file.read(self._number(4)))
        self.start = file.seek(self._number(8 if self.large else 4), SEEK_CUR)
        exif, iptc, xmp = (self.resources.get(key, b"") for key in (photoshop.EXIF, photoshop.IPTC, photoshop.XMP))
        self.blocks = Blocks(exif_tags(exif), iptc, xmp)

    def pixels(self, longest: int) -> Pixels:
        width, height = self.size
        row_bytes = (width * self.depth + 7) // 8
        self.file.seek(self.start)
        codec = {0: "raw", 1: "packbits"}[self._number(2)]
        if codec == "packbits":
            counts = np.dtype(">u4" if self.large else ">u2")
            lengths = np.frombuffer(self.file.read(self.channels * height * counts.itemsize), counts)
        else:
            lengths = np.full(self.channels * height, row_bytes)
        offsets = self.file.tell() + np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])

        def plane(first: int, last: int) -> Image.Image:
            self.file.seek(offsets[first])
            data = self.file.read(offsets[last] - offsets[first])
            return self._eight_bit(
                Image.frombytes("L", (row_bytes, last - first), data, codec, "L").tobytes(), last - first
            )

        def rows(top: int, bottom: int) -> Image.Image:
            planes = [plane(n * height + top, n * height + bottom) for n in range(Image.getmodebands(self.mode))]
            if self.mode == "P":
                planes[0].putpalette(np.frombuffer(self.palette, np.uint8).reshape(3, 256).T.tobytes())
                return planes[0]
            return Image.merge(self.mode, planes)

        return Pixels(self.size, rows, self.resources.get(photoshop.PROFILE) if self.depth < 32 else None)

    def _eight_bit(self, data: bytes, height: int) -> Image.Image:
        size = (self.size[0], height)
        if self.depth == 1:
            return Image.frombytes("1", size, data, "raw", "1;I").convert("L")
        if self.depth == 32:  # linear light
            values = (np.nan_to_num(np.frombuffer(data, ">f4")).clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8)
        else:
            values = np.frombuffer(data, np.uint8)[:: self.depth // 8]
        return Image.frombytes("L", size, (255 - values if self.mode == "CMYK" else values).tobytes())

    def _number(self, length: int) -> int:
        return int.from_bytes(self.file.read(length))
