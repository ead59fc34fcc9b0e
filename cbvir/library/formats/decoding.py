"""The one decode behind thumbnails, previews and vectors."""

from dataclasses import dataclass
from typing import BinaryIO

from PIL import Image
from PIL.Image import Transpose

from cbvir.library.formats.colour import opaque_srgb
from cbvir.library.formats.pixels import fitted
from cbvir.library.formats.shrinking import shrunk
from cbvir.library.formats.sources import opened

_TO_UPRIGHT = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Decoded:
    picture: Image.Image
    note: str = ""


def decode(file: BinaryIO, longest: int) -> Decoded:
    """The upright sRGB picture, at most `longest` pixels long, with no metadata. Raises NotAPicture or Unreadable."""
    with opened(file) as (_, source):
        pixels = source.pixels(longest)
        picture = opaque_srgb(shrunk(pixels, fitted(pixels.size, longest)), pixels.profile)
    if pixels.orientation in _TO_UPRIGHT:
        picture = picture.transpose(_TO_UPRIGHT[pixels.orientation])
    picture.info = {}
    return Decoded(picture, pixels.note)
