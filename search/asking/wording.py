"""The typed words as a clue: what the model makes of them, and where they stand in names, captions and keywords."""

from dataclasses import dataclass

import numpy as np

from cbvir.errors import Unavailable
from cbvir.library.scope import Scope
from search import index, words
from search.asking.clues import UNKNOWN, Meaning
from search.asking.language import Branch
from search.asking.typed import Typed, required_by
from search.space import NO_IDS, ExactSpace, Ids, Vectors

NAMED = 0.3  # the least margin of an image whose text holds the words, and what that adds to a likely look
OUTSIDE = -10.0  # the margin of an image that does not meet a branch's conditions


@dataclass(frozen=True)
class Reading:
    """One branch of the query."""

    named: Ids
    meaning: Meaning | None
    unwanted: list[Meaning]
    members: Ids | None  # the images that meet its conditions, where other branches have other conditions

    def margins(self, ids: Ids, otherwise: float) -> Vectors:
        margins = self.meaning.margins(ids) if self.meaning else np.full(len(ids), otherwise, np.float32)
        margins = np.where(np.isin(ids, self.named), np.maximum(margins, 0) + NAMED, margins)
        for meaning in self.unwanted:
            seen = meaning.margins(ids)
            margins = np.where(seen >= 0, np.minimum(margins, 0) - NAMED - seen, margins)
        return margins if self.members is None else np.where(np.isin(ids, self.members), margins, OUTSIDE)


class Wording:
    """Without the model it goes by the images' own text, and `trouble` says why. If that finds none, it raises."""

    def __init__(self, typed: Typed, scope: Scope, space: ExactSpace, library: ExactSpace, most: int) -> None:
        self._typed, self._scope, self._space, self._library, self._most = typed, scope, space, library, most
        self.trouble: Unavailable | None = None
        self._readings = [self._read(branch) for branch in typed.branches]
        self.named = np.unique(np.concatenate([reading.named for reading in self._readings]))
        if self.trouble and typed.subject and not (len(self.named) or len(typed.called)) and Scope().images().exists():
            raise self.trouble

    def _read(self, branch: Branch) -> Reading:
        scope, space, members = self._scope, self._space, None
        if branch.conditions and len(self._typed.branches) > 1:
            scope = scope.narrowed(required_by(branch, scope.reader))
            members = index.ids_of(scope)
            space = space.within(members)
        named = words.matches(scope, branch.text, self._most) if branch.words else words.ids_in(scope, self._most)
        meaning = self._meaning(branch.text, space) if branch.words else None
        unwanted = [found for text in branch.unwanted if (found := self._meaning(text, space))]
        return Reading(named, meaning, unwanted, members)

    def _meaning(self, text: str, space: ExactSpace) -> Meaning | None:
        try:
            return Meaning(words.meaning(text), space, self._library)
        except Unavailable as trouble:
            self.trouble = trouble
            return None

    def candidates(self, count: int) -> Ids:
        seen = (reading.meaning.candidates(count) for reading in self._readings if reading.meaning)
        return np.concatenate([NO_IDS, *(reading.named for reading in self._readings), *seen])

    def margins(self, ids: Ids) -> Vectors:
        pairs = zip(self._readings, self._typed.branches, strict=True)
        return np.max([reading.margins(ids, UNKNOWN if branch.words else NAMED) for reading, branch in pairs], axis=0)
