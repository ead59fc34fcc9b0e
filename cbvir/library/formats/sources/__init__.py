"""One reader for each format. No other decoder is ever tried, so Pillow never starts Ghostscript."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image

from cbvir.library.formats.errors import damage_reported
from cbvir.library.formats.kinds import format_of
from cbvir.library.formats.sources.base import Source
from cbvir.library.formats.sources.heif import Heif
from cbvir.library.formats.sources.jpeg import Jpeg
from cbvir.library.formats.sources.plain import Avif, Bmp, Gif, WebP
from cbvir.library.formats.sources.png import Png
from cbvir.library.formats.sources.psd import Psd
from cbvir.library.formats.sources.raw import Raw
from cbvir.library.formats.sources.tiff import open_tiff

SOURCES: dict[str, Callable[[BinaryIO], Source]] = {
    "AVIF": Avif,
    "BMP": Bmp,
    "GIF": Gif,
    "HEIF": Heif,
    "JPEG": Jpeg,
    "PNG": Png,
    "PSD": Psd,
    "RAW": Raw,
    "TIFF": open_tiff,
    "WebP": WebP,
}

# Each source has its own limit. Pillow's would refuse a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = 1_000_000_000
# Pillow warns of each odd EXIF tag, and of sizes that are refused here with a reason.
warnings.filterwarnings("ignore", module=r"PIL\.")


@contextmanager
def opened(file: BinaryIO) -> Iterator[tuple[str, Source]]:
    """The format's name and its reader. Whatever goes wrong with the data inside the block becomes Unreadable."""
    name = format_of(file)
    with damage_reported(name):
        file.seek(0)
        source = SOURCES[name](file)
        source.check_size()
        yield name, source
