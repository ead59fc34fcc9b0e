"""Lightroom's keyword list: a keyword a line, a tab a level, {synonyms}, and [keywords that it does not export]."""

from cbvir.errors import Invalid
from taxonomy.exchange.readers.terms import Vocabulary, key_of, located, text_of


def read(data: bytes) -> Vocabulary:
    vocabulary = Vocabulary()
    path: list[str] = []
    for number, line in enumerate(text_of(data).splitlines(), 1):
        if not (text := line.strip()):
            continue
        with located(f"Line {number}"):
            depth = _depth(line.rstrip())
            if depth > len(path):
                raise Invalid("It is indented more than one tab beyond the keyword above it.")
            if text.startswith("{") and text.endswith("}"):
                if not depth:
                    raise Invalid("A synonym belongs one tab beyond its keyword.")
                vocabulary.terms[key_of(path[:depth])].synonyms.append(text[1:-1])
            else:
                path[depth:] = [text[1:-1] if text.startswith("[") and text.endswith("]") else text]
                vocabulary.add_path(path)
    return vocabulary


def _depth(line: str) -> int:
    text = line.lstrip("\t")
    if "\t" in text:
        raise Invalid("It has several columns, and a keyword list has one. If it is a table, choose that format.")
    if text[:2].isspace():
        raise Invalid("It is indented with spaces. Use one tab for each level.")
    return len(line) - len(text)
