"""JPEG, and the first frame of an MPO."""

from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cbvir.library.formats.errors import Unreadable
from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.metadata.photoshop import IPTC, resources
from cbvir.library.formats.pixels import Pixels, fitted
from cbvir.library.formats.sources.plain import PillowSource

_END_OF_IMAGE = b"\xff\xd9"
_PHOTOSHOP = b"Photoshop 3.0\0"


class _ForgivingJpeg(JpegImageFile):
    """Pillow fails the picture on a broken resolution in EXIF, or a profile segment too short to hold its number."""

    def _read_dpi_from_exif(self) -> None:
        pass

    @property
    def icclist(self) -> list[bytes]:
        self._segments[:] = [segment for segment in self._segments if len(segment) > 14]
        return self._segments

    @icclist.setter
    def icclist(self, segments: list[bytes]) -> None:
        self._segments = segments


class Jpeg(PillowSource):
    plugin = _ForgivingJpeg
    image: JpegImageFile

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        # A progressive file is held whole, at two bytes a sample, however small the picture that is asked for.
        self.megapixel_limit = 660 // max(3, self.image.layers) if self.image.info.get("progressive") else 1000

    def read_blocks(self) -> Blocks:
        blocks = super().read_blocks()
        segments = [data.removeprefix(_PHOTOSHOP) for _, data in self.image.applist if data.startswith(_PHOTOSHOP)]
        blocks.iptc = resources(b"".join(segments)).get(IPTC, b"")
        return blocks

    def pixels(self, longest: int) -> Pixels:
        try:
            return self._decoded(self.image, longest)
        except OSError as error:
            if "truncated" not in str(error):
                raise
        self.file.seek(0)
        image = _ForgivingJpeg(BytesIO(self.file.read() + _END_OF_IMAGE))
        pixels = self._decoded(image, longest)
        missing = _filled_in_share(image)
        if missing > 0.5:
            raise Unreadable(f"The JPEG file is cut short, and about {missing:.0%} of the picture is missing.")
        loss = f"about {missing:.0%} of the picture is missing" if missing >= 0.01 else "some detail may be missing"
        pixels.note = f"The file is cut short: {loss}."
        return pixels

    def _decoded(self, image: JpegImageFile, longest: int) -> Pixels:
        image.draft(None, fitted(self.size, longest))
        return Pixels.of(image, self.orientation)


def _filled_in_share(image: Image.Image) -> float:
    """The share of rows, at the bottom, that the decoder left middle grey for want of data."""
    columns = np.asarray(image.resize((16, image.height), Image.Resampling.NEAREST)).reshape(image.height, -1)
    decoded_rows = np.flatnonzero(((columns < 127) | (columns > 128)).any(axis=1))
    return 1 - (int(decoded_rows[-1]) + 1) / image.height if len(decoded_rows) else 1
