"""A simulated crowd. Each search has one true concept in mind and never names it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.truth import Concepts, parent_of
from feedback.votes import NO, SEEN, YES, Votes
from search.space import Ids, Mask
from taxonomy.consensus.base import Ballot

PEOPLE = 30
CLICKERS = 4  # the first people, who say yes at random
CLICK_RATE = 0.2
SHOWN = 100
# On a page of results, matches and their siblings are this many times as likely to be shown as other images.
MATCH_ODDS, SIBLING_ODDS = 8, 4


@dataclass(frozen=True)
class Search:
    concept: str
    ballot: Ballot

    @property
    def honest(self) -> bool:
        return self.ballot.user >= CLICKERS


class Crowd:
    """Honest people find 70 to 95% of the matches shown and wrongly accept up to 3% of the rest."""

    def __init__(self, concepts: Concepts, seed: int) -> None:
        self._concepts, self._rng, self._count = concepts, np.random.default_rng(seed), 0
        self._finds, self._slips = self._rng.uniform(0.7, 0.95, PEOPLE), self._rng.uniform(0, 0.03, PEOPLE)
        self._finds[:CLICKERS] = self._slips[:CLICKERS] = CLICK_RATE

    def searches(self, library: Ids, count: int) -> list[Search]:
        """`count` more searches of `library`, spread evenly over the concepts, in random order."""
        wanted = self._rng.permutation(np.resize(self._rng.permutation(list(self._concepts)), count))
        return [self._search(str(concept), library) for concept in wanted]

    def votes(self, user: int, matches: Mask, answers_all: bool = False) -> Votes:
        """How one person marks a page, given which of its images they want."""
        accepted = self._rng.random(len(matches)) < np.where(matches, self._finds[user], self._slips[user])
        refused = self._rng.random(len(matches)) < (1 if answers_all else 0.25)
        return np.select([accepted, refused], [YES, NO], SEEN).astype(np.int8)

    def _search(self, concept: str, library: Ids) -> Search:
        """Half are random samples in which every image is answered; half are results, where most get no mark."""
        rng, matches = self._rng, np.isin(library, self._concepts[concept])
        user, is_sample = int(rng.integers(PEOPLE)), rng.random() < 0.5
        odds = np.ones(len(library)) if is_sample else self._odds(concept, library, matches)
        shown = rng.choice(len(library), min(SHOWN, len(library)), replace=False, p=odds / odds.sum())
        votes = self.votes(user, matches[shown], answers_all=is_sample)
        self._count += 1
        return Search(concept, Ballot(self._count, user, library[shown], votes, np.zeros(len(shown), bool)))

    def _odds(self, concept: str, library: Ids, matches: Mask) -> NDArray[np.float64]:
        siblings = np.isin(library, self._concepts.get(parent_of(concept), []))
        return np.select([matches, siblings], [MATCH_ODDS, SIBLING_ODDS], 1.0)
