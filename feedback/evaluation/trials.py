"""The target test and the category test."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from feedback.evaluation.searchers import Searcher, Truth
from feedback.learners.base import Context, Evidence, Learner, Turn
from feedback.votes import NO, YES, Votes
from search.space import Ids, Mask, best

RANK_DEPTH = 1000  # a target below this place is given the next one
RANKED_ROUNDS = 10


@dataclass(frozen=True)
class Plan:
    page_size: int = 9
    targets: int = 10  # for each profile
    most_pages: int = 40  # after which a searcher gives up on a target
    examples: int = 40  # category searches, dealt out over the categories
    rounds: int = 5  # of a category search
    wrong_marks: float = 0.1  # their share, in a category search
    seed: int = 1

    def __post_init__(self) -> None:
        for name in ("page_size", "targets", "most_pages", "examples", "rounds"):
            if getattr(self, name) < 1:
                raise ValueError(f"The {name.replace('_', ' ')} must be at least 1.")
        if not 0 <= self.wrong_marks <= 1:
            raise ValueError("The share of wrong marks must be between 0 and 1.")
        if self.seed < 0:
            raise ValueError("The seed must not be negative.")


@dataclass(frozen=True)
class Hunt:
    """One search for a target."""

    pages: int
    found: bool
    ranks: tuple[int, ...]  # the target's place among the unseen images, after each of the first answered pages

    @property
    def steady(self) -> bool | None:
        """MUSE's case A, where the rank never gets worse, against case B. None if the search was too short to tell."""
        return all(later <= earlier for earlier, later in pairwise(self.ranks)) if len(self.ranks) > 1 else None


@dataclass(frozen=True)
class CategoryResult:
    precision: tuple[float, ...]  # by round, over the searches that still had images to show
    found: float  # the share shown of the matches that the pages had room for


def chance_pages(images: int, plan: Plan) -> float:
    """Equation 5's numerator: the mean pages of a random search by someone who gives up as the others do."""
    return float(np.minimum(np.arange(images) // plan.page_size + 1, plan.most_pages).mean())


def answered(evidence: Evidence, shown: Ids, votes: Votes) -> Evidence:
    return replace(evidence, turns=(*evidence.turns, Turn(shown, votes)))


def noisy_votes(matches: Mask, wrong: float, rng: np.random.Generator) -> Votes:
    return np.where(matches != (rng.random(len(matches)) < wrong), YES, NO).astype(np.int8)


def _rank(learner: Learner, evidence: Evidence, context: Context, target: int, rng: np.random.Generator) -> int:
    page = learner.page(evidence, context, RANK_DEPTH, rng)
    places = np.flatnonzero(page.ids[best(page.scores, RANK_DEPTH)] == target)
    return int(places[0]) + 1 if len(places) else RANK_DEPTH + 1


def hunt(learner: Learner, context: Context, searcher: Searcher, target: int, plan: Plan) -> Hunt:
    rng, evidence, ranks = np.random.default_rng([plan.seed, target]), Evidence(), list[int]()
    for pages in range(1, plan.most_pages + 1):
        shown = learner.page(evidence, context, plan.page_size, rng).ids
        if target in shown:
            return Hunt(pages, True, tuple(ranks))
        evidence = answered(evidence, shown, searcher.marks(target, shown, rng))
        if pages <= RANKED_ROUNDS:
            ranks.append(_rank(learner, evidence, context, target, rng))
    return Hunt(plan.most_pages, False, tuple(ranks))


def target_test(learner: Learner, context: Context, searcher: Searcher, plan: Plan) -> list[Hunt]:
    targets = context.space.sample(plan.targets, np.random.default_rng(plan.seed))
    return [hunt(learner, context, searcher, target, plan) for target in targets.tolist()]


def category_test(learner: Learner, context: Context, truth: Truth, plan: Plan) -> CategoryResult:
    """From one example, the searcher marks every image of every page by its folder, and is sometimes wrong."""
    categories = list(truth.categories.values())
    order = np.resize(np.random.default_rng(plan.seed).permutation(len(categories)), plan.examples)
    by_round: list[list[float]] = [[] for _ in range(plan.rounds)]
    found = []
    for search, members in enumerate(categories[at] for at in order):
        rng = np.random.default_rng([plan.seed, search])
        evidence, hits = Evidence(examples=rng.choice(members, 1)), 0
        for precisions in by_round:
            if not len(shown := learner.page(evidence, context, plan.page_size, rng).ids):
                break
            matches = np.isin(shown, members)
            precisions.append(float(matches.mean()))
            hits += int(matches.sum())
            evidence = answered(evidence, shown, noisy_votes(matches, plan.wrong_marks, rng))
        found.append(hits / min(len(members) - 1, plan.rounds * plan.page_size))
    return CategoryResult(tuple(float(np.mean(each)) for each in by_round if each), float(np.mean(found)))
