"""SKOS. Both syntaxes are written from one description, so they hold the same triples."""

import json
from collections import defaultdict
from typing import Any, TextIO

from taxonomy.exchange.records import Snapshot

CONTEXT = {
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "owl": "http://www.w3.org/2002/07/owl#",
    **{
        f"skos:{link}": {"@type": "@id"}
        for link in ("broader", "narrower", "inScheme", "topConceptOf", "hasTopConcept")
    },
}


def write_jsonld(snapshot: Snapshot, stream: TextIO) -> None:
    stream.write(json.dumps(_document(snapshot), indent=1, ensure_ascii=False) + "\n")


def write_turtle(snapshot: Snapshot, stream: TextIO) -> None:
    from rdflib import Graph  # slow to import
    from rdflib.plugins.parsers.jsonld import to_rdf

    to_rdf(_document(snapshot), graph := Graph())
    stream.write(graph.serialize(format="turtle"))


def _document(snapshot: Snapshot) -> dict[str, Any]:
    concepts, children = sorted(snapshot.concepts.values(), key=lambda concept: concept.uri), defaultdict(list)
    for concept in concepts:
        for parent in concept.parents:
            children[parent].append(concept.uri)
    scheme = {
        "@id": snapshot.scheme,
        "@type": "skos:ConceptScheme",
        "owl:versionInfo": snapshot.release,
        "skos:hasTopConcept": [concept.uri for concept in concepts if not concept.parents],
    }
    nodes = [
        {
            "@id": concept.uri,
            "@type": "skos:Concept",
            "skos:prefLabel": concept.name,
            "skos:altLabel": sorted(set(concept.synonyms) - {concept.name}),  # SKOS forbids one label as both
            "skos:definition": concept.description,
            "skos:broader": sorted(snapshot.concepts[parent].uri for parent in concept.parents),
            "skos:narrower": children[concept.id],
            "skos:inScheme": snapshot.scheme,
            "skos:topConceptOf": "" if concept.parents else snapshot.scheme,
        }
        for concept in concepts
    ]
    return {"@context": CONTEXT, "@graph": [{k: v for k, v in node.items() if v} for node in (scheme, *nodes)]}
