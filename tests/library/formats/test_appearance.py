import struct
from io import BytesIO

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from tests.library.formats import files
from tests.library.formats.files import BLUE, GREEN, RED, WHITE, YELLOW, assert_shows, quarters, saved

UPRIGHT = {
    1: [RED, GREEN, BLUE, YELLOW],
    2: [GREEN, RED, YELLOW, BLUE],
    3: [YELLOW, BLUE, GREEN, RED],
    4: [BLUE, YELLOW, RED, GREEN],
    5: [RED, BLUE, GREEN, YELLOW],
    6: [BLUE, RED, YELLOW, GREEN],
    7: [YELLOW, GREEN, BLUE, RED],
    8: [GREEN, YELLOW, RED, BLUE],
}
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def assert_turned_clockwise(data, size=(64, 96), within=8):
    description = files.description_of(data)
    assert (description.width, description.height) == size
    assert files.picture_of(data, 48).size == (32, 48)
    assert_shows(data, UPRIGHT[6], within)


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("name", ["JPEG", "PNG", "WebP", "TIFF"])
def test_exif_orientation_is_applied_once(name, orientation):
    data = saved(quarters(), name, exif=files.exif({274: orientation}))
    assert_shows(data, UPRIGHT.get(orientation, UPRIGHT[1]))
    assert files.description_of(data).width == (64 if 5 <= orientation <= 8 else 96)


def test_rotation_in_containers_and_xmp_is_applied_once():
    assert_turned_clockwise(files.HEIC)
    assert_turned_clockwise(saved(quarters(), "AVIF", exif=files.exif({274: 6})))
    assert_turned_clockwise(saved(quarters(), "TIFF", exif=files.exif({274: 6}), compression="tiff_lzw"))
    assert_turned_clockwise(saved(quarters(), "JPEG", xmp=b'<rdf:Description tiff:Orientation="6"/>'))


@pytest.mark.parametrize(
    "preview",
    [
        saved(quarters((720, 480)), "JPEG"),
        saved(quarters((720, 480)), "JPEG", exif=files.exif({274: 6})),
        saved(quarters((720, 480)).transpose(Image.Transpose.ROTATE_270), "JPEG"),
        Image.new("RGB", (96, 64)),
    ],
    ids=["as the sensor", "with its own tag", "stored upright", "developed"],
)
def test_raw_is_turned_once(preview):
    assert_turned_clockwise(files.dng(preview, orientation=6), (640, 960), within=40)


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WebP", "AVIF", "TIFF"])
def test_the_profile_is_applied(name):
    red_and_blue_swapped = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    assert_shows(saved(quarters(), name, icc_profile=red_and_blue_swapped), [BLUE, GREEN, RED, (0, 255, 255)], 25)


def test_a_grey_profile_is_applied():
    linear = struct.pack(">I4sII4s4xI", 1, b"kTRC", 144, 12, b"curv", 0)
    profile = (156).to_bytes(4) + SRGB[4:16] + b"GRAY" + SRGB[20:128] + linear
    assert_shows(saved(Image.new("L", (8, 8), 128), "PNG", icc_profile=profile), (188, 188, 188), 2)


@pytest.mark.parametrize("profile", [None, b"broken", SRGB[:200], SRGB], ids=["none", "junk", "cut", "of RGB"])
@pytest.mark.parametrize("name", ["JPEG", "TIFF"])
def test_cmyk_without_a_usable_profile(name, profile):
    assert_shows(saved(quarters().convert("CMYK"), name, icc_profile=profile), files.QUARTERS)


def test_lab():
    red = np.array([138, 81, 70])  # sRGB's red is L 54.3, a 80.8, b 69.9
    assert_shows(files.tiff(np.full((64, 64, 3), red, np.uint8), photometric="cielab"), RED, longest=8)
    planes = np.moveaxis(np.full((8, 8, 3), red + np.array([0, 128, 128]), np.uint8), 2, 0)
    assert_shows(files.psd(planes, 9), RED)


@pytest.mark.parametrize(
    ("kind", "white"),
    [("<u2", 65535), (">u2", 65535), ("u2", 4095), ("i2", 1023), ("i4", 65535), ("f2", 1), ("f4", 1), ("f8", 255)],
)
def test_deep_grey_is_scaled_and_not_clipped(kind, white):
    levels = np.kron([[0, 0.25], [0.5, 1]], np.ones((16, 16)))
    assert_shows(files.tiff((levels * white).astype(kind)), [[0], [64], [128], [255]], 1)


def test_sixteen_bit_png_and_inverted_tiff():
    samples = np.full((8, 8), 16384, np.uint16)
    assert_shows(saved(Image.fromarray(samples), "PNG"), 64, 1)
    assert_shows(files.tiff(samples, photometric="miniswhite"), 191, 1)


def test_packed_twelve_bit_grey():
    file = BytesIO(files.tiff(np.tile(np.array([0x20, 0x02, 0x00], np.uint8), (8, 4))))  # every sample is 512
    with tifffile.TiffFile(file) as written:
        written.pages.first.tags["BitsPerSample"].overwrite(12)
        written.pages.first.tags["ImageWidth"].overwrite(8)
    assert_shows(file.getvalue(), 32, 1)


@pytest.mark.parametrize(("kind", "white"), [("u2", 65535), ("f4", 1), ("f4", 255), ("u4", 2**32 - 1)])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_deep_colour(kind, white, planar, compression):
    samples = (np.full((8, 12, 3), (0.2, 0.4, 1)) * white).astype(kind)
    layout = {"photometric": "rgb", "planarconfig": "separate" if planar else "contig", "compression": compression}
    assert_shows(files.tiff(np.moveaxis(samples, 2, 0) if planar else samples, **layout), (51, 102, 255), 1)


def test_a_tiff_that_starts_with_its_thumbnail():
    file = BytesIO()
    with tifffile.TiffWriter(file, bigtiff=True) as writer:
        writer.write(np.zeros((4, 6, 3), np.uint8), subfiletype=1)
        writer.write(np.asarray(quarters()))
    assert_shows(file.getvalue(), files.QUARTERS)


def art(ink):
    """Ink in the first quarter. The rest is the same colour, but transparent."""
    image = Image.new("RGBA", (64, 64), (ink, ink, ink, 0))
    image.paste((ink, ink, ink, 255), (0, 0, 32, 32))
    return image


@pytest.mark.parametrize(
    ("mode", "name"),
    [("RGBA", "PNG"), ("LA", "PNG"), ("P", "PNG"), ("RGBA", "GIF"), ("RGBA", "WebP"), ("RGBA", "AVIF"), ("LA", "TIFF")],
)
def test_art_on_transparency_stays_visible(mode, name):
    assert_shows(saved(art(0).convert(mode), name), [[0], [255], [255], [255]], longest=16)
    assert_shows(saved(art(255).convert(mode), name), [[255], [96], [96], [96]], longest=16)


def test_one_colour_can_be_transparent():
    assert_shows(saved(quarters(), "PNG", transparency=RED), [WHITE, GREEN, BLUE, YELLOW])
    assert_shows(saved(Image.new("L", (8, 8)), "PNG", transparency=0), WHITE)
