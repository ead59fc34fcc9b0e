"""Reads the vocabulary in a file. Nothing here touches the database."""

from pathlib import PurePath
from typing import IO

from cbvir.children import CHILD_FAILURES, Children
from cbvir.errors import Invalid
from taxonomy.exchange.readers import keyword_list, table
from taxonomy.exchange.readers.terms import Vocabulary

SUFFIXES = {
    "turtle": (".ttl", ".nt"),
    "jsonld": (".jsonld", ".json"),
    "rdfxml": (".rdf", ".xml", ".owl"),
    "lightroom": (".txt",),
    "table": (".csv", ".tsv", ".xlsx"),
}
MOST_BYTES = 30_000_000
SECONDS = 120

# rdflib parses in pure Python, which would slow every page, and a small file can expand without end.
_rdf_reader = Children(1, seconds=SECONDS, gigabytes=2)


def read(file: IO[bytes], name: str, format: str = "", language: str = "en") -> Vocabulary:
    """Without a `format`, the suffix of `name` tells it."""
    format = format or _format_of(name)
    data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise Invalid(
            "A vocabulary may have {most_bytes} MB. Import the part that the pictures need.",
            most_bytes=MOST_BYTES // 10**6,
        )
    if format == "table":
        return table.read(data)
    if format == "lightroom":
        return keyword_list.read(data)
    from taxonomy.exchange.readers import skos  # rdflib is slow to import

    try:
        return _rdf_reader.submit(skos.read, data, format, language).result()
    except CHILD_FAILURES as error:
        raise Invalid(
            "The file needs more than {seconds} seconds, or too much memory, to be read.", seconds=SECONDS
        ) from error


def _format_of(name: str) -> str:
    for format, suffixes in SUFFIXES.items():
        if PurePath(name).suffix.lower() in suffixes:
            return format
    raise Invalid("The file's name does not tell its format. Choose one of: {names}.", names=", ".join(SUFFIXES))
