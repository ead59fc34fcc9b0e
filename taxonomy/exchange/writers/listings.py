"""The categories with their members: as JSON, as a graph and as a table."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, TextIO

from cbvir.tables import write_table
from taxonomy.exchange.records import Snapshot
from taxonomy.exchange.writers.markup import xml_text

COLUMNS = (
    *("category_id", "category", "status", "image_id", "source", "path", "checksum"),
    *("confidence", "state", "origin", "inherited"),
)


def as_json(snapshot: Snapshot) -> dict[str, Any]:
    images = defaultdict(list)
    for category, path in _members(snapshot):
        images[category].append(path)
    return {"categories": [c._asdict() | {"images": sorted(images[c.id])} for c in snapshot.concepts.values()]}


def write_json(snapshot: Snapshot, stream: TextIO) -> None:
    stream.write(json.dumps(as_json(snapshot)) + "\n")


def write_graphml(snapshot: Snapshot, stream: TextIO) -> None:
    import networkx as nx  # slow to import

    graph, sizes = nx.DiGraph(), Counter(category for category, _ in _members(snapshot))
    for c in snapshot.concepts.values():
        texts = {"label": c.name, "description": c.description, "synonyms": "; ".join(c.synonyms), "uri": c.uri}
        graph.add_node(c.id, status=c.status, images=sizes[c.id], **{k: xml_text(v) for k, v in texts.items()})
    graph.add_edges_from((parent, c.id) for c in snapshot.concepts.values() for parent in c.parents)
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n' + "\n".join(nx.generate_graphml(graph)) + "\n")


def write_memberships(snapshot: Snapshot, stream: TextIO) -> None:
    rows = (
        (
            *(concept.id, concept.name, concept.status, picture.id, picture.source, picture.path, picture.checksum),
            *(filing.confidence, filing.state, filing.origin, "yes" if filing.is_inherited else "no"),
        )
        for picture in snapshot.pictures()
        for filing in picture.filings
        for concept in [snapshot.concepts[filing.category]]
    )
    write_table(stream, COLUMNS, rows)


def _members(snapshot: Snapshot) -> Iterator[tuple[int, str]]:
    return ((f.category, picture.path) for picture in snapshot.pictures() for f in picture.filings if f.is_member)
