"""The default method while things change: rounds arrive, images arrive, and a category first appears."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.consensus.collection import Collection
from benchmarks.consensus.tables import Table
from benchmarks.consensus.unnamed import SCORES, structure_of
from benchmarks.crowd import Crowd
from benchmarks.truth import MATCHING_F1, Concepts, parent_of, score, set_f1
from feedback.learners.base import Context, Evidence, Turn
from feedback.learners.category import CategoryLearner
from feedback.votes import NO, SEEN, YES
from search.space import ExactSpace, Ids, Vectors
from taxonomy.consensus.base import Ballot, Change, Quorum
from taxonomy.consensus.default import DefaultMethod

TRIALS = {
    "order": ("Live against rebuilt", "Categories", *SCORES),
    "images": ("New images", "Method", "F1 on the new third", "Foreign images unfiled"),
    "first": ("Searches until a category appears", "Searchers", "Median", "Mean", "Share found", "F1 on appearing"),
}
ROUND = 50  # marks
PAGE = 25
OFFICE = 12  # people
MOST_SEARCHES = 15
TRIED_CONCEPTS = 8
# Pages of a search, then the chance of a yes on a match, of a yes on anything else, and of a no on anything else.
HABITS = {"Careful: three pages": (3, 0.9, 0.01, 0.5), "Casual: one page": (1, 0.35, 0.005, 0.1)}


@dataclass(frozen=True)
class Trials:
    collection: Collection
    per_concept: int
    foreign: Vectors

    def run(self, name: str, seeds: Sequence[int]) -> Table:
        table = Table(*TRIALS[name])
        for seed in seeds:
            if name == "order":
                in_any_order(self.collection, self.per_concept, seed, table)
            elif name == "images":
                table.add("Default", new_images(self.collection, self.foreign, self.per_concept, seed))
            else:
                first_appearance(self.collection, seed, table)
        return table


def foreign_to(collection: Collection, everything: Sequence[Collection], shared: Container[str]) -> Vectors:
    """The other collections' images, but for those of `shared` concepts."""
    return np.concatenate(
        [
            other.embeddings.matrix[[other is not collection and row["concept"] not in shared for row in other.truth]]
            for other in everything
        ]
    )


def in_any_order(collection: Collection, per_concept: int, seed: int, table: Table) -> None:
    """The rounds of all searches are shuffled together, and each is one update."""
    concepts, space, rng = collection.concepts, collection.embeddings, np.random.default_rng(seed)
    ballots = [search.ballot for search in Crowd(concepts, seed).searches(space.ids, per_concept * len(concepts))]
    table.add("Rebuilt", score(structure_of(DefaultMethod().rebuild(ballots, space, Quorum())), concepts))
    method, given = DefaultMethod(), [0] * len(ballots)
    consensus = method.rebuild([], space, Quorum())
    for place in rng.permutation([n for n, ballot in enumerate(ballots) for _ in range(0, len(ballot.images), ROUND)]):
        given[place] += ROUND
        whole, marks = ballots[place], slice(given[place])
        so_far = replace(whole, images=whole.images[marks], votes=whole.votes[marks], prompted=whole.prompted[marks])
        consensus = method.update(Change([so_far]), space, Quorum())
    table.add("One round at a time", score(structure_of(consensus), concepts))


def new_images(collection: Collection, foreign: Vectors, per_concept: int, seed: int) -> list[float]:
    """F1 on a third of the images, which arrive after the last mark, and the share of `foreign` left unfiled."""
    concepts, own = collection.concepts, collection.embeddings
    later = own.sample(len(own.ids) // 3, np.random.default_rng(seed))
    known = np.setdiff1d(own.ids, later)
    searches, method = Crowd(concepts, seed).searches(known, per_concept * len(concepts)), DefaultMethod()
    method.rebuild([search.ballot for search in searches], ExactSpace.of(own.vectors(known), known), Quorum())
    grown = ExactSpace.of(np.concatenate([own.matrix, foreign]))
    found = structure_of(method.update(Change(), grown, Quorum()))
    filed = {image for members in found.categories for image in members[members >= len(own.ids)]}
    found = replace(found, categories=[np.intersect1d(members, later) for members in found.categories])
    truth = {name: np.intersect1d(members, later) for name, members in concepts.items()}
    return [score(found, truth).f1, 1 - len(filed) / max(len(foreign), 1)]


def first_appearance(collection: Collection, seed: int, table: Table) -> None:
    """People search an untaught library for one leaf concept, from an example, until a category stands for it."""
    space, rng = collection.embeddings, np.random.default_rng(seed)
    tried = [collection.concepts[name] for name in rng.permutation(_leaves(collection.concepts))[:TRIED_CONCEPTS]]
    for name, habit in HABITS.items():
        needed, quality = np.array([_until_found(_searches(space, true, habit, rng), space, true) for true in tried]).T
        found = quality >= MATCHING_F1
        table.add(name, [np.median(needed), needed.mean(), found.mean(), quality[found].sum() / max(found.sum(), 1)])


def _leaves(concepts: Concepts) -> list[str]:
    return sorted(concepts.keys() - set(map(parent_of, concepts)))


def _until_found(ballots: Iterator[Ballot], space: ExactSpace, true: Ids) -> tuple[int, float]:
    method, count, quality = DefaultMethod(), 0, 0.0
    method.rebuild([], space, Quorum())
    while quality < MATCHING_F1 and count < MOST_SEARCHES:
        findings = method.update(Change([next(ballots)]), space, Quorum()).findings
        count, quality = count + 1, max((set_f1(finding.members, true) for finding in findings), default=0)
    return count, quality


def _searches(
    space: ExactSpace, true: Ids, habit: tuple[int, float, float, float], rng: np.random.Generator
) -> Iterator[Ballot]:
    pages, hit, slip, refusal = habit
    for number in range(MOST_SEARCHES):
        evidence = Evidence(examples=rng.choice(true, 1))
        for _ in range(pages):
            shown = CategoryLearner().page(evidence, Context(space), PAGE, rng).ids
            matches, draws = np.isin(shown, true), rng.random(len(shown))
            votes = np.select([draws < np.where(matches, hit, slip), ~matches & (draws > 1 - refusal)], [YES, NO], SEEN)
            evidence = replace(evidence, turns=(*evidence.turns, Turn(shown, votes.astype(np.int8))))
        images = np.concatenate([evidence.examples, *(turn.shown for turn in evidence.turns)])
        votes = np.concatenate([[YES], *(turn.votes for turn in evidence.turns)]).astype(np.int8)
        yield Ballot(number, number % OFFICE, images, votes, np.zeros(len(images), bool))
