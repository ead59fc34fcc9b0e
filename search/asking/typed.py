"""What the search box's text asks of the database, and what it leaves to the model."""

import operator
from dataclasses import dataclass
from functools import reduce

from django.db.models import Q

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from cbvir.library.scope import Scope
from search import filters, words
from search.asking import language
from search.asking.language import Both, Branch, Either, Field, Mistake, Node, Phrase, Without, Word
from search.space import Ids

MOST_CALLED = 200
MOST_CONDITIONS = 60
MOST_UNWANTED = 8


@dataclass(frozen=True)
class Typed:
    branches: list[Branch]
    called: Ids  # the images whose file name or reference number is the whole text

    @classmethod
    def read(cls, text: str, scope: Scope) -> "Typed":
        """Raises `Mistake`. The name of a file is never one, whatever signs it holds."""
        called = words.called(scope, text, MOST_CALLED)
        try:
            typed = cls(_checked(language.branches(language.parse(text)), scope.reader), called)
            if not len(called) or not any(branch.conditions for branch in typed.branches):
                return typed
        except Mistake:
            if not len(called):
                raise
        return cls([Branch(words=(text,))], called)

    @property
    def subject(self) -> str:
        """The words that the model is to look for."""
        return language.subject(self.branches)

    def narrow(self, scope: Scope) -> Scope:
        if not all(branch.conditions for branch in self.branches):
            return scope
        return scope.narrowed(reduce(operator.or_, (required_by(branch, scope.reader) for branch in self.branches)))


def required_by(branch: Branch, reader: User) -> Q:
    return _condition(Both(branch.conditions), reader)


def _condition(node: Node, reader: User) -> Q:
    match node:
        case Word(text) | Phrase(text):
            return words.holding(text)
        case Field(name, value):
            return _field(name, value, reader)
        case Without(part):
            return ~_condition(part, reader)
        case Both(parts):
            return Q(*(_condition(part, reader) for part in parts))
        case Either(parts):
            return reduce(operator.or_, (_condition(part, reader) for part in parts))


def _field(name: str, value: str, reader: User) -> Q:
    try:
        return filters.condition(name, value, reader)
    except Invalid as error:
        advice = "" if name in filters.FILTERS else " To search for these words, put them in quotes."
        raise Mistake(f"{error}{advice}") from error


def _checked(branches: list[Branch], reader: User) -> list[Branch]:
    for branch in branches:
        if _terms(Both(branch.conditions)) > MOST_CONDITIONS:
            raise Mistake(
                "A search can have {most_conditions} fields, quotes and minus signs at most.",
                most_conditions=MOST_CONDITIONS,
            )
        if len(branch.unwanted) > MOST_UNWANTED:
            raise Mistake(
                "A minus can stand before {most_unwanted} words at most. Put any more in quotes.",
                most_unwanted=MOST_UNWANTED,
            )
        for word in branch.words:
            if word.endswith(":") and word[:-1].lower() in filters.FILTERS:
                raise Mistake('Put the value right after the colon, as in {word}value or {word}"two words".', word=word)
        required_by(branch, reader)
    return branches


def _terms(node: Node) -> int:
    if isinstance(node, Both | Either):
        return sum(map(_terms, node.parts))
    return _terms(node.part) if isinstance(node, Without) else 1
