"""Picture files made for the tests, and ways to look at them."""

import struct
from base64 import b64decode
from io import BytesIO

import numpy as np
import tifffile
from PIL import Image

from cbvir.library.formats import decode, describe

RED, GREEN, BLUE, YELLOW, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (255, 255, 255)
QUARTERS = [RED, GREEN, BLUE, YELLOW]
TURNED_CLOCKWISE = [BLUE, RED, YELLOW, GREEN]

# quarters(), encoded once because the project has no HEVC encoder. As in an iPhone's files, both the container and
# EXIF say to turn it clockwise. Its caption is "Harbour".
HEIC = b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9jAAAA"
    "AERAAAIAAQAAAAABxQABAAAAAAAAAHAAAgAAAAACNQABAAAAAAAAADgAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZl"
    "AgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADAaXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH/"
    "/wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoDCBBZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNj"
    "b2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABgAAAAQAAAABBwaXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEFgQIDBIUA"
    "AAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAALBtZGF0AAAAbCgBr1iLMg6SX//znd//lR6Q+xK86Nxb4WUf6Ps/7KrEQ1HY5S33Jn8fkFnz1z/9"
    "NSTH3ztD/vL21ZLUTy7M/gsRXdJG5rm3LYsVGdO40AQtJOREXYV2AHIFD9wbUBvnRUEZGBnNcXfpi5SggAAAAAZFeGlmAABNTQAqAAAACAACAQ4A"
    "AgAAAAgAAAAmARIAAwAAAAEABgAAAAAAAEhhcmJvdXIA"
)


def quarters(size=(96, 64)):
    return Image.fromarray(np.array(QUARTERS, np.uint8).reshape(2, 2, 3)).resize(size, Image.Resampling.NEAREST)


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def tiff(samples, **options):
    file = BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def with_segment(jpeg, marker, data):
    return jpeg[:2] + struct.pack(">HH", marker, len(data) + 2) + data + jpeg[2:]


def resource(key, data):
    return struct.pack(">4sHHI", b"8BIM", key, 0, len(data)) + data + b"\0" * (len(data) % 2)


def psd(planes, mode, *, packed=False, version=1, resources=b""):
    """From (channels, height, width) big-endian samples."""
    header = struct.pack(">4sH6xHIIHH", b"8BPS", version, *planes.shape, planes.itemsize * 8, mode)
    rows = [row.tobytes() for plane in planes for row in plane]
    if packed:
        rows = [b"".join(bytes([0, byte]) for byte in row) for row in rows]
        rows.insert(0, b"".join(len(row).to_bytes(2 * version) for row in rows))
    sections = bytes(4) + len(resources).to_bytes(4) + resources + bytes(4 * version)
    return header + sections + int(packed).to_bytes(2) + b"".join(rows)


def dng(preview, orientation=1):
    """As cameras lay it out: a preview first, and under it a sensor that saw quarters()."""
    scene = np.asarray(quarters((960, 640))).astype(np.uint16) * 16
    sensor = scene[..., 1].copy()
    sensor[::2, ::2], sensor[1::2, 1::2] = scene[::2, ::2, 0], scene[1::2, 1::2, 2]
    xyz_to_srgb = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
    camera = [
        (271, "s", 0, "Test"),
        (272, "s", 0, "Camera"),
        (274, "H", 1, orientation),
        (315, "s", 0, "Photographer"),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [part for value in xyz_to_srgb for part in (value, 10000)]),
        (50728, "2I", 3, (1,) * 6),
    ]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "H", 1, 4095)]
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        options = {"subfiletype": 1, "subifds": 1, "extratags": camera, "metadata": None}
        if isinstance(preview, bytes):
            shape = (*Image.open(BytesIO(preview)).size[::-1], 3)
            options |= {"shape": shape, "dtype": "u1", "compression": "zlib", "rowsperstrip": shape[0]}
            writer.write(iter([preview]), photometric="ycbcr", subsampling=(1, 1), **options)
        else:
            writer.write(np.asarray(preview), **options)
        writer.write(sensor, photometric="cfa", extratags=mosaic, metadata=None)
    if isinstance(preview, bytes):  # tifffile would want a JPEG encoder even for finished bytes
        file.seek(0)
        tifffile.TiffFile(file).pages.first.tags["Compression"].overwrite(7)
    return file.getvalue()


def picture_of(data, longest=512):
    return decode(BytesIO(data), longest).picture


def description_of(data, sidecar=None):
    return describe(BytesIO(data), sidecar)


def assert_shows(data, colours, within=8, longest=512):
    """Compare the middle of each quarter, in reading order, with four colours or with one."""
    picture = picture_of(data, longest)
    assert (picture.mode, picture.info) == ("RGB", {})
    seen = [picture.getpixel((picture.width * x // 4, picture.height * y // 4)) for y in (1, 3) for x in (1, 3)]
    np.testing.assert_allclose(seen, np.broadcast_to(colours, (4, 3)), atol=within)
