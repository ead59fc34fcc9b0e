"""The language of the search box: words, quotes, AND, OR, a leading minus, brackets and fields."""

import functools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cbvir.errors import Invalid

if TYPE_CHECKING:
    from lark import Lark, Token

DEEPEST = 6
MOST_BRANCHES = 8

GRAMMAR = r"""
start: either?
?either: both (_OR both)*
?both: term (_AND? term)*
?term: _MINUS term -> without | "(" either ")" | FIELD -> field | PHRASE -> phrase | WORD -> word

_OR.3: /OR(?![^\s()"])/
_AND.3: /AND(?![^\s()"])/
_MINUS.2: /-(?=[^\s)-])/
FIELD.2: /[A-Za-z]+:("[^"]*"|[^\s()"]+)/
PHRASE: /"[^"]*"/
WORD: /[^\s()"]+/
%ignore /\s+/
"""
_TYPED_QUOTES = re.compile("[“”„«»]")


class Mistake(Invalid):
    """The message says how to put it right."""

    code = "query"


@dataclass(frozen=True)
class Word:
    text: str


@dataclass(frozen=True)
class Phrase:
    text: str


@dataclass(frozen=True)
class Field:
    name: str
    value: str


@dataclass(frozen=True)
class Without:
    part: "Node"


@dataclass(frozen=True)
class Both:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Node", ...]


Node = Word | Phrase | Field | Without | Both | Either


@dataclass(frozen=True)
class Branch:
    """One way to satisfy a query. The model judges the words, and the conditions are exact."""

    words: tuple[str, ...] = ()
    conditions: tuple[Node, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def unwanted(self) -> list[str]:
        """Words after a minus, which the model looks for too."""
        excluded = [node.part for node in self.conditions if isinstance(node, Without) and _has_words(node.part)]
        return [branch.text for node in excluded for branch in branches(node) if not branch.conditions]


def parse(text: str) -> Node:
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        tree = _parser().parse(_TYPED_QUOTES.sub('"', text))
    except UnexpectedCharacters as error:
        raise Mistake(
            'The quote at character {column} is never closed. Add a " where it ends.', column=error.column
        ) from error
    except UnexpectedToken as error:
        raise _mistake(error.token, error.expected) from error
    return _node(tree.children[0], 0) if tree.children else Both(())


def branches(node: Node) -> list[Branch]:
    """The query multiplied out, so that no OR is left between words."""
    if isinstance(node, Word):
        return [Branch(words=(node.text,))]
    if not (isinstance(node, Both | Either) and _has_words(node)):
        return [Branch(conditions=(node,))] if node != Both(()) else [Branch()]
    found = [Branch()] if isinstance(node, Both) else []
    for inner in map(branches, node.parts):
        if isinstance(node, Both):
            found = [Branch(a.words + b.words, a.conditions + b.conditions) for a in found for b in inner]
        else:
            found += inner
        if len(found) > MOST_BRANCHES:
            raise Mistake(
                "With every OR spelt out, that is more than {most_branches} searches. Take some out.",
                most_branches=MOST_BRANCHES,
            )
    return found


def subject_of(text: str) -> str:
    """Its plain words, without fields, quotes and what is not wanted. A text that cannot be read is all words."""
    try:
        return subject(branches(parse(text)))
    except Mistake:
        return text


def subject(alternatives: list[Branch]) -> str:
    return " ".join(dict.fromkeys(word for branch in alternatives for word in branch.words))


def _has_words(node: Node) -> bool:
    return isinstance(node, Word) or (isinstance(node, Both | Either) and any(map(_has_words, node.parts)))


@functools.cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic")


def _node(tree: Any, depth: int) -> Node:
    if depth > DEEPEST:
        raise Mistake("Brackets and minus signs can be nested {deepest} deep at most.", deepest=DEEPEST)
    first = tree.children[0]
    match tree.data:
        case "word":
            return Word(str(first))
        case "phrase":
            return Phrase(first.strip('"'))
        case "field":
            name, _, value = first.partition(":")
            return Field(name.lower(), value.strip('"'))
        case "without":
            return Without(_node(first, depth + 1))
    parts = tuple(_node(child, depth + 1) for child in tree.children)
    return Both(parts) if tree.data == "both" else Either(parts)


def _mistake(token: "Token", expected: set[str]) -> Mistake:
    if token.type in ("_AND", "_OR"):
        return Mistake(
            "{word} needs something on each side, as in: horse {word} beach. For the word, write it small.", word=token
        )
    if token.type == "RPAR":
        return Mistake(
            "The bracket at character {column} closes nothing, or comes before the words that it should hold.",
            column=token.column,
        )
    if "RPAR" in expected:
        return Mistake("A bracket is never closed. Add a ) where it ends.")
    return Mistake("The search stops short. Something must follow AND, OR and an opening bracket.")
