"""XMP sidecars with hierarchical keywords, in folders that mirror the sources."""

import io
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cbvir import file_names
from taxonomy.exchange.hierarchy import Hierarchy
from taxonomy.exchange.readers.terms import levels_of
from taxonomy.exchange.records import File, Picture, Snapshot
from taxonomy.exchange.writers.markup import xml_text

NAMESPACES = {
    "xmlns:dc": "http://purl.org/dc/elements/1.1/",
    "xmlns:xmp": "http://ns.adobe.com/xap/1.0/",
    "xmlns:photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmlns:lr": "http://ns.adobe.com/lightroom/1.0/",
    "xmlns:digiKam": "http://www.digikam.org/ns/1.0/",
}
# Each detail's property, and the kind of list that XMP wraps it in.
DETAILS = {
    "title": ("dc:title", "rdf:Alt"),
    "caption": ("dc:description", "rdf:Alt"),
    "rights": ("dc:rights", "rdf:Alt"),
    "creator": ("dc:creator", "rdf:Seq"),
    "credit": ("photoshop:Credit", ""),
    "date": ("photoshop:DateCreated", ""),
    "reference": ("dc:identifier", ""),
    "rating": ("xmp:Rating", ""),
}
# Neither list can escape its separator, so one inside a name becomes a character that looks like it.
BAR, SLASH = "\N{BROKEN BAR}", "\N{DIVISION SLASH}"


def files(snapshot: Snapshot) -> Iterator[File]:
    hierarchy = Hierarchy(snapshot.concepts)
    paths, folder_of = hierarchy.paths(), cache(file_names.Names().take)
    taken: set[str] = set()
    for picture in snapshot.pictures():
        if categories := hierarchy.most_specific(filing.category for filing in picture.filings if filing.is_member):
            content = packet(picture, [path for category in categories for path in paths[category]])
            for name in _names(picture, folder_of(picture.source), taken):
                yield File(name, io.BytesIO(content))


def _names(picture: Picture, folder: str, taken: set[str]) -> Iterator[str]:
    """digiKam looks for a.cr2.xmp. Lightroom looks for a.xmp, and only beside a raw file."""
    path = "/".join([folder, *map(file_names.safe, picture.path.split("/"))])
    if file_names.identity(path) in taken:
        path += f".{picture.id}"
    for name in (path, *([posixpath.splitext(path)[0]] if picture.details.get("format") == "RAW" else [])):
        if (identity := file_names.identity(name)) not in taken:
            taken.add(identity)
            yield f"{name}.xmp"


def packet(picture: Picture, categories: Iterable[Sequence[str]]) -> bytes:
    """It repeats the picture's own keywords, captions and rating, since reading a sidecar can replace them."""
    own = map(levels_of, picture.details.get("keywords", []))
    paths = sorted({tuple(level.replace("|", BAR) for level in path) for path in (*categories, *own)})
    root = Element("x:xmpmeta", {"xmlns:x": "adobe:ns:meta/"})
    graph = SubElement(root, "rdf:RDF", {"xmlns:rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#"})
    about = SubElement(graph, "rdf:Description", {"rdf:about": ""} | NAMESPACES)
    _add(about, "dc:subject", "rdf:Bag", sorted({level for path in paths for level in path}))
    _add(about, "lr:hierarchicalSubject", "rdf:Bag", ["|".join(path) for path in paths])
    _add(about, "digiKam:TagsList", "rdf:Seq", ["/".join(name.replace("/", SLASH) for name in path) for path in paths])
    for detail, (name, container) in DETAILS.items():
        if text := picture.details.get(detail):
            _add(about, name, container, [str(text)])
    indent(root)
    start = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    return f'{start}\n{tostring(root, "unicode")}\n<?xpacket end="w"?>\n'.encode()


def _add(about: Element, name: str, container: str, texts: list[str]) -> None:
    element = SubElement(about, name)
    if not container:
        element.text = xml_text(texts[0])
        return
    items = SubElement(element, container)
    for text in texts:
        SubElement(items, "rdf:li", {"xml:lang": "x-default"} if container == "rdf:Alt" else {}).text = xml_text(text)
