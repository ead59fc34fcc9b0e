import errno
import pickle
import struct
import zlib
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cbvir.library.formats import NotAPicture, Unreadable, decode, describe
from cbvir.library.formats.kinds import format_of
from tests.library.formats import files
from tests.library.formats.files import assert_shows, description_of, picture_of, quarters, saved

PLANES = np.moveaxis(np.asarray(quarters()), 2, 0)
SAMPLES = {name: saved(quarters(), name) for name in ("JPEG", "PNG", "WebP", "AVIF", "TIFF", "GIF", "BMP")}
SAMPLES["PSD"] = files.psd(PLANES, 3)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_known_by_content_and_never_enlarged(name):
    description = description_of(SAMPLES[name])
    assert (description.format, description.width, description.height) == (name, 96, 64)
    assert_shows(SAMPLES[name], files.QUARTERS)
    assert [picture_of(SAMPLES[name], longest).size for longest in (48, 512)] == [(48, 32), (96, 64)]


@pytest.mark.parametrize("name", ["MPO", "GIF", "PNG", "WebP", "AVIF", "TIFF"])
def test_the_primary_frame_is_shown(name):
    assert_shows(saved(quarters(), name, save_all=True, append_images=[Image.new("RGB", (96, 64))]), files.QUARTERS)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("planes", "mode"),
    [
        ((PLANES.astype(int) * 257).astype(">u2"), 3),
        ((PLANES / 255).astype(">f4"), 3),
        (np.concatenate([PLANES, 0 * PLANES[:1]]), 3),
        (np.concatenate([PLANES, 0 * PLANES[:1] + 255]), 4),
    ],
    ids=["16-bit", "32-bit", "saved selection", "CMYK"],
)
def test_photoshop_variants(planes, mode, packed, version):
    assert_shows(files.psd(planes, mode, packed=packed, version=version), files.QUARTERS)


@pytest.mark.parametrize(
    "preview",
    [Image.new("RGB", (720, 480), "teal"), saved(Image.new("RGB", (720, 480), "teal"), "JPEG")],
    ids=["bitmap", "JPEG"],
)
def test_raw_shows_its_embedded_preview(preview):
    description = description_of(files.dng(preview))
    assert (description.format, description.width, description.metadata.creator) == ("RAW", 960, "Photographer")
    assert_shows(files.dng(preview), (0, 128, 128))


def test_raw_with_only_a_thumbnail_is_developed():
    assert_shows(files.dng(Image.new("RGB", (96, 64))), files.QUARTERS, within=40, longest=200)


@pytest.mark.parametrize(
    "head",
    [
        b"II*\0\x10\0\0\0CR\x02\0",
        b"\0\0\0\x18ftypcrx ",
        b"FUJIFILMCCD-RAW 0201",
        b"IIRO\x08\0\0\0",
        b"IIU\0\x18\0\0\0",
    ],
    ids=["CR2", "CR3", "RAF", "ORF", "RW2"],
)
def test_makers_containers_are_raw(head):
    assert format_of(BytesIO(head + bytes(100))) == "RAW"


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "video"),
        (b"RIFF\x10\0\0\0AVI LIST\0\0\0\0", "video"),
        (b"\x1a\x45\xdf\xa3\x9f\x42\x86\x81\x01\x42\xf7\x81\x01", "video"),
        (b"ID3\x03\0\0\0\0\0\0", "audio"),
        (b"%PDF-1.7\n", "PDF"),
        ("BMW café".encode(), "text"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "other image"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "other image"),
        (bytes(500), "other"),
    ],
)
def test_other_files_are_named_by_kind(data, kind):
    with pytest.raises(NotAPicture) as raised:
        description_of(data)
    assert pickle.loads(pickle.dumps(raised.value)).kind == kind


@pytest.mark.parametrize(("data", "reason"), [(b"", "empty"), (SAMPLES["PNG"][:80], "PNG file is damaged")])
def test_unreadable_files_say_why(data, reason):
    with pytest.raises(Unreadable) as raised:
        picture_of(data)
    assert reason in str(pickle.loads(pickle.dumps(raised.value)))


def test_a_failing_disk_is_not_blamed_on_the_file():
    class Failing(BytesIO):
        def read(self, size=-1):
            if self.tell():
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    with pytest.raises(OSError, match="Input/output"):
        describe(Failing(SAMPLES["JPEG"]))


def png_header(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + SAMPLES["PNG"][24:29]
    return SAMPLES["PNG"][:12] + header + zlib.crc32(header).to_bytes(4) + SAMPLES["PNG"][33:]


def test_size_is_read_and_refused_from_the_header():
    assert description_of(png_header(16320, 12240)).width == 16320
    for read in (description_of, picture_of):
        with pytest.raises(Unreadable, match=r"600 megapixels .* limit .* 300"):
            read(png_header(30000, 20000))


def test_a_picture_past_pillows_own_limit_goes_in():
    assert_shows(saved(Image.new("L", (60000, 3400), 200), "JPEG"), (200, 200, 200))


def test_bands_join_up_to_the_picture_that_one_resize_gives():
    noise = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    image = Image.fromarray(noise).resize((2803, 2101), Image.Resampling.BILINEAR)
    expected = image.resize((400, 300), Image.Resampling.LANCZOS)
    np.testing.assert_allclose(np.asarray(picture_of(saved(image, "BMP"), 400), int), expected, atol=4)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_truncated_jpeg_goes_in_with_a_note(progressive):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (800, 200, 3), np.uint8))
    whole = saved(noise, "JPEG", progressive=progressive)
    assert decode(BytesIO(whole), 512).note == ""
    note = decode(BytesIO(whole[: len(whole) * 79 // 100]), 512).note
    assert ("some detail" if progressive else "about 20%") in note
    if not progressive:
        with pytest.raises(Unreadable, match="cut short"):
            picture_of(whole[: len(whole) // 5])


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.sampled_from([*SAMPLES.values(), files.HEIC]),
    st.dictionaries(st.integers(4, 200), st.integers(0, 255), max_size=2),
    st.floats(0, 2),
)
def test_damage_gives_a_picture_or_a_reason(sample, changes, kept):
    data = bytes(changes.get(place, byte) for place, byte in enumerate(sample))[: int(kept * len(sample))]
    with suppress(NotAPicture, Unreadable):
        description = description_of(data)
        if description.width * description.height < 1_000_000:
            assert max(picture_of(data, 32).size) <= 32
