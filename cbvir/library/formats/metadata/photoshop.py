"""Photoshop's resource blocks, which carry metadata in JPEG, TIFF, PNG and PSD files."""

IPTC, PROFILE, EXIF, XMP = 1028, 1039, 1058, 1060


def resources(data: bytes) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    position = 0
    while data.startswith(b"8BIM", position) and position + 12 <= len(data):
        key = int.from_bytes(data[position + 4 : position + 6])
        start = position + 12 + (data[position + 6] & ~1)  # after a name, padded to an even length
        length = int.from_bytes(data[start - 4 : start])
        found.setdefault(key, data[start : start + length])
        position = start + length + length % 2
    return found
