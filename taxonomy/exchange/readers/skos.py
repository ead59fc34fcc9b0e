"""Reads SKOS and SKOS-XL. Nothing that a file refers to is fetched."""

import json
import logging
from collections.abc import Iterator
from typing import Any

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.plugins.parsers.jsonld import to_rdf
from rdflib.term import Node

from cbvir.errors import Invalid
from taxonomy.exchange.readers.terms import Vocabulary, is_uri, located, text_of

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
# Stands in for the file's own address. An identifier that is relative to it means nothing outside the file.
BASE = "https://relative.invalid/"
SYNTAXES = {"turtle": "Turtle", "jsonld": "JSON-LD", "rdfxml": "RDF/XML"}
FOREIGN = 3  # the distance of another language

logging.getLogger("rdflib").setLevel(logging.ERROR)  # it logs a traceback for each odd date in a file


def read(data: bytes, format: str, language: str) -> Vocabulary:
    graph, vocabulary = _parse(data, format), Vocabulary()
    links = {*graph.subject_objects(SKOS.broader), *((c, p) for p, c in graph.subject_objects(SKOS.narrower))}
    concepts = {*graph.subjects(RDF.type, SKOS.Concept), *(node for link in links for node in link)}
    concepts |= {*graph.subjects(SKOS.topConceptOf), *graph.objects(None, SKOS.hasTopConcept)}
    retired = {node for node, flag in graph.subject_objects(OWL.deprecated) if str(flag) == "true"} & concepts
    nameless = 0
    for concept in sorted(concepts - retired, key=str):
        with located(f"The concept {str(concept).removeprefix(BASE)[:200]!a}"):
            nameless += not _add(vocabulary, graph, concept, language.lower())
    for child, parent in sorted((str(child), str(parent)) for child, parent in links):
        if child != parent and child in vocabulary.terms and parent in vocabulary.terms:  # SKOS allows a loop
            vocabulary.terms[child].parents.append(parent)

    languages = {label.language for label in graph.objects(None, SKOS.prefLabel) if isinstance(label, Literal)}
    others = sorted(tag for tag in languages if tag and _distance(tag, language.lower()) == FOREIGN)
    notes = {
        f"Concepts with no label, left out with their links: {nameless:,}.": nameless,
        f"Deprecated concepts, left out with their links: {len(retired):,}.": retired,
        f"Labels in {', '.join(others[:20])} are used only where there is none in {language}.": others,
    }
    vocabulary.notes = [note for note, applies in notes.items() if applies]
    return vocabulary


def _parse(data: bytes, format: str) -> Graph:
    graph = Graph()
    try:
        if format == "jsonld":
            to_rdf(json.loads(text_of(data), object_hook=_self_contained), graph, BASE, version=1.1)
        elif format == "turtle":
            graph.parse(data=text_of(data), format="turtle", publicID=BASE)
        else:  # Python's SAX parser loads no external entity or DTD
            graph.parse(data=data, format="xml", publicID=BASE)
    except (Invalid, MemoryError):
        raise
    except Exception as error:  # rdflib's parsers raise errors of every kind
        reason = " ".join(str(error).replace(BASE, "").split())[:200].encode(errors="replace").decode()
        raise Invalid("The file is not valid {syntaxes}: {reason}", syntaxes=SYNTAXES[format], reason=reason) from error
    return graph


def _self_contained(node: dict[str, Any]) -> dict[str, Any]:
    """These are the two ways in which JSON-LD makes rdflib open an address, at any depth."""
    if "@import" in node or _holds_text(node.get("@context")):
        raise Invalid("The file takes its @context from an address, and nothing is fetched. Put it in, or use Turtle.")
    return node


def _holds_text(context: object) -> bool:
    return isinstance(context, str) or (isinstance(context, list) and any(map(_holds_text, context)))


def _add(vocabulary: Vocabulary, graph: Graph, concept: Node, language: str) -> bool:
    def texts(*properties: URIRef) -> list[Literal]:
        return sorted(_literals(graph, concept, properties), key=lambda t: (_distance(t.language, language), str(t)))

    if not (names := texts(SKOS.prefLabel, XL.prefLabel) or texts(RDFS.label)):
        return False
    term = vocabulary.add(str(concept), str(names[0]))
    if isinstance(concept, URIRef) and is_uri(concept) and not concept.startswith(BASE):
        term.uri = str(concept)
    term.description = str(next(iter(texts(SKOS.definition) or texts(SKOS.scopeNote)), ""))
    term.synonyms = [
        str(text)
        for text in texts(SKOS.altLabel, XL.altLabel)
        if _distance(text.language, language) < FOREIGN or text.language == names[0].language
    ]
    return True


def _literals(graph: Graph, concept: Node, properties: tuple[URIRef, ...]) -> Iterator[Literal]:
    """A label or a note may be a resource that holds the text."""
    for value in (value for name in properties for value in graph.objects(concept, name)):
        for text in (value, *graph.objects(value, XL.literalForm), *graph.objects(value, RDF.value)):
            if isinstance(text, Literal) and text.strip():
                yield text


def _distance(tag: str | None, wanted: str) -> int:
    if not tag:
        return 2
    if tag.lower() == wanted:
        return 0
    return 1 if tag.lower().partition("-")[0] == wanted.partition("-")[0] else FOREIGN
