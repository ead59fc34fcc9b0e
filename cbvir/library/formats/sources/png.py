"""PNG, whose metadata may stand after the pixels."""

import struct
from contextlib import suppress
from typing import Any

from PIL import PngImagePlugin

from cbvir.library.formats.metadata import Blocks
from cbvir.library.formats.metadata.photoshop import IPTC, resources
from cbvir.library.formats.sources.plain import PillowSource
from cbvir.library.formats.tiff_tags import exif_tags

# Pillow refuses the whole picture over a text chunk or profile past 1 MB, and editors write larger ones.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY

_METADATA_CHUNKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")


class Png(PillowSource):
    plugin = PngImagePlugin.PngImageFile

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
        position = 8
        with suppress(struct.error, SyntaxError):
            while True:
                self.file.seek(position)
                name, start, length = stream.read()
                if name == b"IEND":
                    break
                if name in _METADATA_CHUNKS:
                    with suppress(Exception):
                        stream.call(name, start, length)
                position = start + length + 4
        return stream.im_info


def _hex_profile(info: dict[Any, Any], name: str) -> bytes:
    """ImageMagick and GIMP keep metadata in text chunks: three lines of heading, then hexadecimal digits."""
    try:
        return bytes.fromhex("".join(info[f"Raw profile type {name}"].split("\n")[3:]))
    except (KeyError, ValueError):
        return b""
