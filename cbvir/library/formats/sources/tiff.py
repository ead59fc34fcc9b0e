"""TIFF and BigTIFF: the first page that is not a thumbnail."""

from typing import BinaryIO

import numpy as np
from PIL import Image, ImageMode
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.pixels import Pixels
from cbvir.library.formats.shrinking import eight_bit
from cbvir.library.formats.sources.base import Source, megapixels_within_budget, orientation_in
from cbvir.library.formats.tiff_tags import as_tuple

_WHITE_IS_ZERO, _GREY, _RGB = 0, 1, 2


def open_tiff(file: BinaryIO) -> Source:
    try:
        return Tiff(file)
    except SyntaxError:
        file.seek(0)
        return UnusualTiff(file)


class Tiff(Source):
    orientation = 1  # Pillow turns a TIFF itself

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.image = TiffImageFile(file)
        if self.image.tag_v2.get(Base.NewSubfileType, 0) & 1 and self.image.is_animated:
            self.image.seek(1)
        self.size = self.image.size
        self.bits = as_tuple(self.image.tag_v2.get(Base.BitsPerSample, 1))
        self.blocks = Blocks.of_tiff(file)
        self.megapixel_limit = megapixels_within_budget(self._bytes_per_pixel())

    def pixels(self, longest: int) -> Pixels:
        pixels = Pixels.of(self.image)
        if self.bits == (12,):
            pixels.white = 4095
        # Pillow inverts only shallow grey.
        pixels.inverted = self.bits[0] > 8 and self.image.tag_v2.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO
        return pixels

    def _bytes_per_pixel(self) -> float:
        """The picture, a second copy while it is turned, and one strip both packed and unpacked."""
        mode, tags = ImageMode.getmode(self.image.mode), self.image.tag_v2
        held = 4 if len(mode.bands) > 1 else np.dtype(mode.typestr).itemsize
        if orientation_in(self.blocks) > 1:
            held *= 2
        strips = len(as_tuple(tags.get(Base.StripOffsets) or tags.get(Base.TileOffsets)))
        return held + (sum(self.bits) / 4 / strips if self.image.use_load_libtiff and strips < 100 else 0)


class UnusualTiff(Source):
    """Grey or RGB in the samples that Pillow does not read, such as floating-point colour."""

    def __init__(self, file: BinaryIO) -> None:
        from tifffile import TiffFile  # slow to import, and seldom needed

        super().__init__(file)
        self.page = TiffFile(file, name="picture").pages.first
        if self.page.photometric not in (_WHITE_IS_ZERO, _GREY, _RGB) or self.page.dtype is None:
            raise ValueError("unsupported samples")
        self.size = (self.page.imagewidth, self.page.imagelength)
        self.blocks = Blocks.of_tiff(file)
        self.orientation = orientation_in(self.blocks)
        self.megapixel_limit = megapixels_within_budget(3 * self.page.dtype.itemsize * self.page.samplesperpixel)

    def pixels(self, longest: int) -> Pixels:
        planes = self.page.asarray(squeeze=False, maxworkers=1)[:, 0]
        samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
        colours = 3 if self.page.photometric == _RGB else 1
        has_alpha = any(self.page.extrasamples[:1])
        white = 1 if samples.dtype.kind == "f" else 2**self.page.bitspersample - 1
        if samples.dtype.kind == "f" and np.nanmedian(samples[::16, ::16, :colours]) > 2:
            white = None  # measurements, not light with a few highlights
        picture = eight_bit(samples[..., :colours], white)
        if self.page.photometric == _WHITE_IS_ZERO:
            picture = 255 - picture
        if has_alpha:
            picture = np.dstack([picture, eight_bit(samples[..., colours], white)])
        pixels = Pixels.of(Image.fromarray(picture[..., 0] if picture.shape[2] == 1 else picture), self.orientation)
        pixels.profile = self.page.iccprofile
        return pixels
