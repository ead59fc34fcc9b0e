"""PNG, whose metadata may stand after the pixels."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any, BinaryIO

from PIL import ImageFile, PngImagePlugin

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.metadata.photoshop import IPTC, resources
from cbvir.library.formats.sources.plain import PillowSource
from cbvir.library.formats.tiff_tags import exif_tags

# Pillow refuses the whole picture over a text chunk or profile past 1 MB, and editors write larger ones.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_METADATA_CHUNKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")


class _PngUpToItsPixels(PngImagePlugin.PngImageFile):
    def load_end(self) -> None:
        """Leave the chunks after the pixels alone: a broken one would fail the picture."""


class Png(PillowSource):
    plugin = _PngUpToItsPixels

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        if self.image.mode in ("1", "L", "P") and "loop" not in self.image.info:
            self.megapixel_limit = 1000  # one byte a pixel

    def open_image(self) -> ImageFile.ImageFile:
        try:
            return super().open_image()
        except (SyntaxError, ValueError):  # Pillow gives up at a broken comment or profile
            parts = [_SIGNATURE]
            for name, start, length in _chunks(self.file):
                if name[:1].isupper() or name == b"tRNS":
                    self.file.seek(start - 8)
                    parts.append(self.file.read(length + 12))
            return self.plugin(BytesIO(b"".join(parts)))

    def read_blocks(self) -> Blocks:
        info = self._metadata_chunks()
        iptc = _hex_profile(info, "iptc") or _hex_profile(info, "8bim")
        return Blocks(
            exif_tags(info.get("exif") or _hex_profile(info, "exif") or _hex_profile(info, "APP1")),
            resources(iptc).get(IPTC, iptc),
            info.get("xmp") or _hex_profile(info, "xmp"),
        )

    def _metadata_chunks(self) -> dict[Any, Any]:
        """Step over the pixels, which Pillow would decode to reach the chunks behind them."""
        stream = PngImagePlugin.PngStream(self.file)
        for name, start, length in _chunks(self.file):
            if name in _METADATA_CHUNKS:
                with suppress(Exception):
                    stream.call(name, start, length)
        return stream.im_info


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, and the start and length of its data, at which the file then stands."""
    position = len(_SIGNATURE)
    while True:
        file.seek(position)
        head = file.read(8)
        name, length = head[4:], int.from_bytes(head[:4])
        if not name.isalpha() or name == b"IEND":
            return
        yield name, position + 8, length
        position += length + 12


def _hex_profile(info: dict[Any, Any], name: str) -> bytes:
    """ImageMagick and GIMP keep metadata in text chunks: three lines of heading, then hexadecimal digits."""
    try:
        return bytes.fromhex("".join(info[f"Raw profile type {name}"].split("\n")[3:]))
    except (KeyError, ValueError):
        return b""
