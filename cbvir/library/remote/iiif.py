"""Manifests and collections of the IIIF Presentation API, versions 2 and 3."""

import html
import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from cbvir.library.remote.web import Failed

LONGEST_SIDE = 2048
LONGEST_TEXT = 10_000
# The labels of `metadata` are free text. These are the usual English ones.
_FIELD_OF_LABEL = {
    **dict.fromkeys(("creator", "author", "artist", "photographer", "maker"), "creator"),
    **dict.fromkeys(("identifier", "shelfmark", "accession number", "call number", "reference"), "reference"),
}

Json = dict[str, Any]


@dataclass(frozen=True)
class Picture:
    url: str
    name: str
    facts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    label: str
    pictures: list[Picture]
    parts: list[tuple[str, str]]  # a collection's manifests, collections and pages: URL and label


def read(content: bytes) -> Document:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Failed("The address gives no JSON. Use that of the IIIF manifest, not of a viewer's page.") from error
    kind = _type(document) if isinstance(document, dict) else ""
    if kind not in ("Manifest", "Collection"):
        raise Failed("The address gives neither a IIIF manifest nor a IIIF collection.")
    label = _text(document.get("label"))
    if kind == "Manifest":
        return Document(label, _pictures(document), [])
    parts = _objects(document, "items", "members", "collections", "manifests", "first", "next")
    return Document(label, [], [(_id(part), _text(part.get("label"))) for part in parts if _id(part)])


def _pictures(manifest: Json) -> list[Picture]:
    shared = _facts(manifest) | {"title": _text(manifest.get("label"))}
    # Further sequences are other orders of the same pages.
    canvases = _objects(next(iter(_objects(manifest, "sequences")), manifest), "canvases", "items")
    pictures = []
    for number, canvas in enumerate(canvases, 1):
        label = _text(canvas.get("label")) or str(number)
        facts = shared | _facts(canvas)
        if len(canvases) > 1:
            facts["title"] = ", ".join(filter(None, (shared["title"], label)))
        annotations = [note for page in _objects(canvas, "items") for note in _objects(page, "items")]
        for annotation in annotations + _objects(canvas, "images"):
            for body in _objects(annotation, "body", "resource"):
                if url := _url(image := _default(body), canvas):
                    own = facts | _facts(image)
                    pictures.append(Picture(url, label, {name: text for name, text in own.items() if text}))
    return pictures


def _default(body: Json) -> Json:
    """Of a choice, the first that shows something. Of a detail, the whole picture."""
    inner = [one for one in _objects(body, "default", "items", "item", "source", "full") if _id(one) != "rdf:nil"]
    return _default(inner[0]) if inner else body


def _url(image: Json, canvas: Json) -> str:
    """A large picture is asked for at the size of a preview, if its service can scale (level 1 and above)."""
    if _type(image) not in ("Image", ""):
        return ""
    for service in _objects(image, "service"):
        if not re.search(r'("|iiif\.io/api/image/[23]/)level[12]', json.dumps(service.get("profile"))):
            continue
        sizes = [(holder.get("width"), holder.get("height")) for holder in (service, image, canvas)]
        width, height = next((size for size in sizes if all(map(_is_size, size))), (0, 0))
        if _id(service) and width and height and (scaled := _widest(service, width, height)) < width:
            return f"{_id(service).rstrip('/')}/full/{scaled},/0/default.jpg"
    return _id(image)


def _widest(service: Json, width: int, height: int) -> int:
    """The width of a preview, within the limits that a service states: version 2 in its profile, version 3 itself."""
    holders = [service, *_objects(service, "profile")]
    limits = {name: value for holder in holders for name, value in holder.items() if _is_size(value)}
    most_width = min(limits.get("maxWidth", LONGEST_SIDE), LONGEST_SIDE)
    most_height = min(limits.get("maxHeight", most_width), LONGEST_SIDE)
    if area := limits.get("maxArea"):
        most_height = min(most_height, math.isqrt(area * height // width))
    return max(min(most_width, most_height * width // height), 1)


def _is_size(value: Any) -> bool:
    return isinstance(value, int) and 0 < value < 10**9


def _facts(resource: Json) -> dict[str, str]:
    statement = next(iter(_objects(resource, "requiredStatement")), {})
    facts = {
        "caption": _text(resource.get("summary") or resource.get("description")),
        "credit": _text(statement.get("value") or resource.get("attribution")),
        "rights": _text(resource.get("rights") or resource.get("license")),
        "taken": _text(resource.get("navDate")),
    }
    for pair in _objects(resource, "metadata"):
        if name := _FIELD_OF_LABEL.get(_text(pair.get("label")).lower()):
            facts.setdefault(name, _text(pair.get("value")))
    return {name: text for name, text in facts.items() if text}


def _text(value: Any) -> str:
    """English, or else what has no language, or else the first. Version 3 keys by language, and version 2 tags."""
    languages: dict[str, list[str]] = {}
    for item in _listed(value):
        if not isinstance(item, dict):
            item = {"none": item}
        elif "@value" in item:
            item = {str(item.get("@language", "none")): item["@value"]}
        for language, texts in item.items():
            languages.setdefault(language, []).extend(str(text) for text in _listed(texts))
    best = min(languages, key=lambda tag: (tag.lower().partition("-")[0] != "en", tag != "none"), default="")
    return "; ".join(filter(None, map(_plain, languages.get(best, []))))[:LONGEST_TEXT]


def _plain(text: str) -> str:
    """Cataloguers use angle brackets too, so only the tags that IIIF allows, or a closing one, make a text HTML."""
    text = text[: 10 * LONGEST_TEXT]
    if re.search(r"<(/[a-z]|(a|b|br|i|img|p|small|span|sub|sup)[\s/>])", text, re.IGNORECASE):
        text = re.sub(r"</?[a-zA-Z][^<>]*>", " ", text)
    text = html.unescape(text)
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(holder: Json, *keys: str) -> list[Json]:
    """A property may be one value or a list, and an object may be given by its address alone."""
    values = [value for key in keys for value in _listed(holder.get(key))]
    return [{"id": value} if isinstance(value, str) else value for value in values if isinstance(value, str | dict)]


def _id(resource: Json) -> str:
    return str(resource.get("id") or resource.get("@id") or "")


def _type(resource: Json) -> str:
    return str(resource.get("type") or resource.get("@type") or "").rpartition(":")[2]
