"""XMP, in a file or in a sidecar."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from cbvir.library.formats.metadata import values

LARGEST_PACKET = 16_000_000

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PLACE = (
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}Location",
    *(_PHOTOSHOP + name for name in ("City", "State", "Country")),
)
_DATES = (_EXIF + "DateTimeOriginal", _PHOTOSHOP + "DateCreated", _XMP + "CreateDate")
_REFERENCES = (
    _DC + "identifier",
    _XMP + "Identifier",
    "{http://ns.useplus.org/ldf/xmp/1.0/}ImageSupplierImageID",
    _PHOTOSHOP + "TransmissionReference",
)
_LEVEL_SEPARATORS = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",  # as ExifTool spells it
    _DC + "subject": "|",
}
_PROPERTY_OF = {
    "title": _DC + "title",
    "caption": _DC + "description",
    "creator": _DC + "creator",
    "credit": _PHOTOSHOP + "Credit",
    "rights": _DC + "rights",
    "reference": _DC + "identifier",
    "place": _PLACE[0],
    "taken": _PHOTOSHOP + "DateCreated",
}


def packet_of(facts: dict[str, str]) -> bytes:
    """What a catalogue says of a picture, as a sidecar for `read`."""
    root = Element(_RDF + "RDF")
    SubElement(root, _RDF + "Description", {_PROPERTY_OF[name]: text for name, text in facts.items()})
    return tostring(root)


def read(packet: bytes) -> values.Metadata:
    decode = values.Decoder()
    body, end, _ = packet[:LARGEST_PACKET].rpartition(b"pmeta>")  # stray bytes after it say nothing of its encoding
    properties = _properties(decode(body + end or packet[:LARGEST_PACKET]))

    def text(name: str) -> str:
        return next(iter(properties.get(name, [])), "")

    latitude, longitude = values.position(_degrees(text(_EXIF + "GPSLatitude")), _degrees(text(_EXIF + "GPSLongitude")))
    return values.Metadata(
        caption=values.written_by_a_person(text(_DC + "description")),
        title=values.written_by_a_person(text(_DC + "title")) or text(_PHOTOSHOP + "Headline"),
        creator=values.joined(properties.get(_DC + "creator", [])),
        credit=text(_PHOTOSHOP + "Credit"),
        rights=text(_DC + "rights"),
        reference=next(filter(None, map(text, _REFERENCES)), ""),
        place=values.joined(map(text, _PLACE)),
        rating=values.stars(text(_XMP + "Rating")),
        taken=next(filter(None, (values.moment(text(name)) for name in _DATES)), ""),
        latitude=latitude,
        longitude=longitude,
        keywords=tuple(
            keyword.replace(separator, "|")
            for name, separator in _LEVEL_SEPARATORS.items()
            for keyword in properties.get(name, [])
        ),
        encoding_guessed=decode.has_guessed,
    )


def _properties(packet: str) -> dict[str, list[str]]:
    """The picture's own properties. Those nested deeper describe faces, or other files that went into it."""
    text = values.UNPRINTABLE.sub("", packet)
    root = re.search(r"<(\w+:(?:x[ma]pmeta|RDF))\b", text)  # padding and stray bytes often surround the XML
    if not root:
        return {}
    closing = f"</{root[1]}>"
    tree = fromstring(text[root.start() :].partition(closing)[0] + closing)
    properties: dict[str, list[str]] = {}
    for description in next(tree.iter(_RDF + "RDF")):
        properties |= {name: [values.clean(value)] for name, value in description.attrib.items()}
        properties |= {element.tag: _items(element) for element in description}
    return properties


def _items(element: Element) -> list[str]:
    """A list's items, with the default language first, or a plain value as a list of one."""
    items = sorted(element.iter(_RDF + "li"), key=lambda item: item.get(_LANGUAGE) != "x-default") or [element]
    return [text for item in items if (text := values.clean(_value(item)))]


def _value(element: Element) -> str:
    """A value with qualifiers, such as an identifier with its scheme, lies deeper. An address is an attribute."""
    for node in element.iter():
        if text := node.text if node.tag == _RDF + "value" else node.get(_RDF + "value", node.get(_RDF + "resource")):
            return text
    return element.text or ""


def _degrees(text: str) -> float | None:
    """XMP writes 51,30.5N or 51,30,30N."""
    match = re.fullmatch(r"([-\d.,]+) ?([NSEW]?)", text)
    return values.degrees(match[1].split(","), match[2]) if match else None
