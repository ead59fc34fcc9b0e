import pickle
import struct
import subprocess
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cbvir.library.formats import Metadata
from cbvir.library.formats.metadata import read_metadata
from cbvir.library.formats.sources.raw import _cr3_blocks
from tests.library.formats import files
from tests.library.formats.files import exif, quarters, saved

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
}
GPS = {1: "S", 2: (33.0, 51.0, 36.0), 3: "E", 4: (151.0, 12.0, 0.0)}


def xmp(attributes="", encoding="utf-8", **lists):
    declarations = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    body = ""
    for name, items in lists.items():
        tag = name.replace("_", ":")
        body += f"<{tag}><rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{tag}>"
    description = f"<rdf:RDF><rdf:Description {attributes}>{body}</rdf:Description></rdf:RDF>"
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/" {declarations}>{description}</x:xmpmeta>'.encode(encoding)


def iptc(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in datasets)


def jpeg(records=b"", **options):
    return files.with_segment(
        saved(quarters(), "JPEG", **options), 0xFFED, b"Photoshop 3.0\0" + files.resource(1028, records)
    )


def chunk(name, data):
    return len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)


def metadata_of(data, sidecar=None):
    return pickle.loads(pickle.dumps(files.description_of(data, sidecar))).metadata


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WebP", "AVIF"])
def test_exif(name):
    tags = {270: "Café".encode(), 315: "Studio", 33432: "© Studio".encode("latin-1"), 18246: 4, 34853: GPS}
    tags |= {34665: {36867: "2020:05:17 14:30:05"}, 40094: "boat;Fähre\0".encode("utf-16-le")}
    assert metadata_of(saved(quarters(), name, exif=exif(tags))) == Metadata(
        caption="Café",
        creator="Studio",
        rights="© Studio",
        rating=4,
        taken="2020-05-17T14:30:05",
        latitude=pytest.approx(-33.86),
        longitude=pytest.approx(151.2),
        keywords=("boat", "Fähre"),
    )


def test_exif_in_tiff_heic_and_cr3():
    assert metadata_of(files.tiff(np.asarray(quarters()), description="Café".encode(), metadata=None)).caption == "Café"
    assert metadata_of(files.HEIC).caption == "Harbour"
    boxes = b"".join(b"\0\0\0\0" + name + exif(tags)[6:] for name, tags in [(b"CMT1", {315: "Studio"}), (b"CMT4", GPS)])
    found = read_metadata(_cr3_blocks(boxes + xmp('xmp:Rating="2"')), b"")
    assert (found.creator, found.rating, found.longitude) == ("Studio", 2, pytest.approx(151.2))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sidecar(encoding):
    attributes = (
        'xmp:Rating="5" photoshop:City="Zürich" photoshop:Country="Schweiz" exif:GPSLatitude="47,22.5N" '
        'exif:GPSLongitude="8,30,36W" photoshop:DateCreated="1999-12-31T23:59:00.5+01:00"'
    )
    sidecar = xmp(attributes, encoding, dc_title=["Bus &amp; tram"], dc_creator=["A", "B"], dc_rights=["CC0"])
    taken = "1999-12-31T23:59:00"
    expected = Metadata("", "Bus & tram", "A, B", "CC0", "Zürich, Schweiz", 5, taken, 47.375, pytest.approx(-8.51))
    assert metadata_of(jpeg(), sidecar) == expected


def test_xmp_and_iptc_in_each_container():
    packet, records = xmp(dc_subject=["née"]), iptc((25, b"boat"))
    png = saved(quarters(), "PNG")
    after_the_pixels = chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + packet) + chunk(
        b"tEXt", b"Raw profile type iptc\0\niptc\n9\n" + records.hex().encode()
    )
    as_numbers = np.frombuffer(records + bytes(3), "<u4")
    for data in (
        jpeg(records, xmp=packet + b"\0\0"),
        png[:-12] + after_the_pixels + png[-12:],
        files.tiff(np.asarray(quarters()), extratags=[(700, "B", len(packet), packet), (33723, "I", 3, as_numbers)]),
        files.psd(np.zeros((1, 4, 4), "u1"), 1, resources=files.resource(1028, records) + files.resource(1060, packet)),
    ):
        assert metadata_of(data).keywords == ("née", "boat")
        assert files.picture_of(data).mode == "RGB"
    for name in ("WebP", "AVIF"):
        assert metadata_of(saved(quarters(), name, xmp=packet)).keywords == ("née",)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["Größe", "é", "£5", "été à Genève", "Ærø", "São Paulo", "“café” – €5", "© José"])
def test_iptc_is_not_garbled(text, encoding):
    found = metadata_of(jpeg(iptc((120, text.encode(encoding)), (90, b"Rio"), (55, b"20010203"), (60, b"040506-0300"))))
    assert found == Metadata(caption=text, place="Rio", taken="2001-02-03T04:05:06")


def test_text_in_an_unnamed_code_page_is_flagged_if_it_is_shown():
    russian = iptc((120, "Кошка".encode("cp1251")))
    assert metadata_of(jpeg(russian)).encoding_guessed
    assert metadata_of(jpeg(exif=exif({315: "Łódź".encode("cp1250")}))).encoding_guessed
    assert not metadata_of(jpeg(russian, xmp=xmp(dc_description=["Кошка"]))).encoding_guessed
    assert not metadata_of(jpeg(iptc((120, "Кошка".encode())))).encoding_guessed


def test_stray_bytes_do_not_garble_utf8():
    says_utf8 = b"\x1c\x01\x5a\x00\x03\x1b%G"
    assert metadata_of(jpeg(says_utf8 + iptc((120, "été à".encode()[:-1])))).caption == "été"
    assert metadata_of(jpeg(xmp=xmp(dc_title=["été"]) + b"\xff\xe9")).title == "été"


def test_credit_and_reference():
    records = iptc((110, b"Agency"), (103, b"JOB-7"))
    assert metadata_of(jpeg(records)) == Metadata(credit="Agency", reference="JOB-7")
    packet = xmp('photoshop:Credit="Museum" photoshop:TransmissionReference="JOB-7" dc:identifier="1923.4"')
    assert metadata_of(jpeg(records, xmp=packet)) == Metadata(credit="Museum", reference="1923.4")


@pytest.mark.parametrize(
    "element",
    [
        '<xmp:Identifier><rdf:Bag><rdf:li rdf:parseType="Resource"><dc:type>ARK</dc:type>'
        "<rdf:value>ark:/1/a</rdf:value></rdf:li></rdf:Bag></xmp:Identifier>",
        '<dc:identifier><rdf:Description rdf:value="ark:/1/a" dc:type="ARK"/></dc:identifier>',
        '<dc:identifier rdf:resource="ark:/1/a"/>',
    ],
)
def test_an_xmp_value_may_have_qualifiers_or_be_an_address(element):
    sidecar = xmp().replace(b"</rdf:Description>", f"{element}</rdf:Description>".encode())
    assert metadata_of(jpeg(), sidecar) == Metadata(reference="ark:/1/a")


def test_exif_3_has_a_type_for_utf8():
    as_ascii = exif({315: "Łódź".encode()})
    assert as_ascii.count(entry := struct.pack(">HH", 315, 2)) == 1
    assert metadata_of(jpeg(exif=as_ascii.replace(entry, struct.pack(">HH", 315, 129)))).creator == "Łódź"


@pytest.mark.parametrize(("stored", "rights"), [("Studio\0Press", "Studio, Press"), (" \0Press", "Press")])
def test_exifs_copyright_has_a_part_for_the_editor(stored, rights):
    assert metadata_of(jpeg(exif=exif({33432: stored}))).rights == rights


@pytest.mark.server
def test_what_exiftool_writes_is_read(tmp_path):
    (file := tmp_path / "a.jpg").write_bytes(saved(quarters(), "JPEG"))
    tags = {
        "XMP-microsoft:LastKeywordXMP": "Places/Kent",
        "XMP-lr:HierarchicalSubject": "Sports|Rowing",
        "XMP-digiKam:TagsList": "Weather/Rain",
        "XMP-iptcCore:Location": "Quay",
        "XMP-plus:ImageSupplierImageID": "A7",
        "XMP-exif:GPSLatitude": "33.5 S",
        "XMP-exif:GPSLongitude": "70.25 W",
        "IPTC:DateCreated": "1923:05:00",
        "IPTC:Credit": "Agency",
        "EXIF:XPTitle": "Fähre",
    }
    subprocess.run(["exiftool", *(f"-{tag}={value}" for tag, value in tags.items()), file], check=True)
    assert metadata_of(file.read_bytes()) == Metadata(
        title="Fähre",
        place="Quay",
        taken="1923-05",
        latitude=-33.5,
        longitude=-70.25,
        keywords=("Sports|Rowing", "Weather|Rain", "Places|Kent"),
        credit="Agency",
        reference="A7",
    )


def test_each_field_comes_from_the_first_source_that_has_it():
    data = jpeg(
        iptc((120, b"iptc"), (5, b"iptc"), (80, b"iptc"), (55, b"20200517")),
        exif=exif({270: "exif", 315: "exif", 33432: "exif", 34665: {36867: "2020:05:17 14:30:05"}}),
        xmp=xmp('xmp:Rating="3"', dc_description=["xmp"], dc_title=["xmp"]),
    )
    found = metadata_of(data, xmp('xmp:Rating="0"', dc_description=["sidecar"]))
    assert found == Metadata("sidecar", "xmp", "iptc", "exif", rating=0, taken="2020-05-17T14:30:05")


def test_a_keyword_that_is_flat_and_hierarchical_is_one():
    packet = xmp(
        lr_hierarchicalSubject=["Sports", "Sports|Motor Sports"],
        digiKam_TagsList=["Sports/Motor Sports", "Places/Kent"],
        dc_subject=["motor sports", "Kent", "AC/DC"],
    )
    found = metadata_of(jpeg(iptc((25, b"ac/dc"), (25, b"rain")), xmp=packet))
    assert found.keywords == ("Sports|Motor Sports", "Places|Kent", "AC/DC", "rain")


@pytest.mark.parametrize("caption", ["OLYMPUS DIGITAL CAMERA     ", "SONY DSC", "DCIM\\100GOPRO", "   ", "default"])
def test_what_a_camera_fills_in_is_left_out(caption):
    tags = {270: caption, 34665: {36867: "0000:00:00 00:00:00"}, 34853: {2: (0.0,) * 3, 4: (0.0,) * 3}}
    assert metadata_of(jpeg(exif=exif(tags))) == Metadata()


def test_a_saved_thumbnail_carries_no_position():
    picture = files.picture_of(
        jpeg(exif=exif({34853: GPS}), xmp=xmp('exif:GPSLatitude="1,2N" exif:GPSLongitude="3,4E"'))
    )
    assert not picture.getexif()
    assert metadata_of(saved(picture, "JPEG")) == Metadata()


def test_entities_are_not_expanded():
    sidecar = b'<!DOCTYPE x [<!ENTITY word "expanded">]>' + xmp(dc_title=["&word;"])
    assert metadata_of(jpeg(), sidecar).title == ""


@pytest.mark.parametrize(
    "broken",
    [chunk(b"tEXt", b"Comment\0hello")[:-1] + b"?", chunk(b"iCCP", b"p\0\7junk"), chunk(b"eXIf", b"junk")],
    ids=["checksum", "profile", "exif"],
)
@pytest.mark.parametrize("place", [33, -12])
def test_a_broken_chunk_does_not_stop_a_png(broken, place):
    png = saved(quarters(), "PNG")
    files.assert_shows(png[:place] + broken + png[place:], files.QUARTERS)


SEGMENTS = [
    (0xFFE1, b"Exif\0\0", exif({270: "Café", 274: 1, 282: 72.0, 296: 2, 34853: GPS, 34665: {36867: "2020:05:17"}})[6:]),
    (0xFFE1, b"http://ns.adobe.com/xap/1.0/\0", xmp(dc_subject=["boat"])),
    (0xFFED, b"Photoshop 3.0\0", files.resource(1028, iptc((120, b"a caption"), (25, b"boat")))),
    (0xFFE2, b"ICC_PROFILE\0", b"\1\1" + bytes(20)),
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.sampled_from(SEGMENTS), st.dictionaries(st.integers(0, 150), st.integers(0, 255)), st.floats(0, 2))
def test_broken_metadata_never_stops_a_jpeg(segment, changes, kept):
    marker, heading, block = segment
    block = bytes(changes.get(place, byte) for place, byte in enumerate(block))[: int(kept * len(block))]
    data = files.with_segment(saved(Image.new("RGB", (8, 8), "red"), "JPEG"), marker, heading + block)
    found = metadata_of(data)
    assert b"\0" not in "".join([found.caption, found.creator, *found.keywords]).encode()
    files.assert_shows(data, files.RED)
