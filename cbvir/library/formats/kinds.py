"""Tell a file's format from its content."""

import re
from contextlib import suppress
from typing import BinaryIO

import puremagic

from cbvir.library.formats.errors import NotAPicture, Unreadable
from cbvir.library.formats.tiff_tags import holds_sensor_data

_SUFFIXES = (
    "jpg jpeg jpe jfif mpo png apng webp avif heic heif hif tif tiff gif bmp psd psb "
    "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw"
)
PICTURE_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())

# The first match wins. Canon's, Fujifilm's, Olympus's, Panasonic's, Minolta's and Phase One's containers come first,
# because some of them also look like TIFF.
_SIGNATURES = {
    "RAW": rb"II\*\0.{4}(CR\x02|IIII)|.{4}ftypcrx |II.{4}HEAPCCDR|FUJIFILMCCD-RAW|IIR[OS]\x08|MMOR\0|IIU\0|\0MRM",
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WebP": rb"RIFF.{4}WEBP",
    "AVIF": rb".{4}ftyp(avi[fs]|m[is]f1(.{4}){1,6}avi[fs])",
    "HEIF": rb".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "PSD": rb"8BPS\0[\x01\x02]",
}
_KIND_OF_MEDIA_TYPE = {"video/": "video", "audio/": "audio", "application/pdf": "PDF", "image/": "other image"}
_CONTROL_BYTES = re.compile(rb"[\0-\x08\x0e-\x1a]")


def format_of(file: BinaryIO) -> str:
    file.seek(0)
    head = file.read(2048)
    if not head:
        raise Unreadable("The file is empty.")
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return "RAW" if name == "TIFF" and holds_sensor_data(file) else name
    raise NotAPicture(_kind_of(head))


def _kind_of(head: bytes) -> str:
    if not _CONTROL_BYTES.search(head) and not head.startswith(b"%PDF"):
        return "other image" if b"<svg" in head or head.startswith(b"%!PS") else "text"
    with suppress(puremagic.PureError):
        for match in puremagic.magic_string(head):
            for media_type, kind in _KIND_OF_MEDIA_TYPE.items():
                if match.mime_type.startswith(media_type) and len(match.byte_match.strip(b"\0")) > 2:
                    return kind
    return "video" if head[4:8] == b"ftyp" else "other"
