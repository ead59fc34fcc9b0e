"""What Bayesian adoption gains when a simulated searcher's early marks disagree with the later ones.

    python -m benchmarks.adoption COLLECTION [--vectors CACHE] [--fit]

COLLECTION holds images/ and truth.csv (image, concept).
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.consensus.collection import Collection
from benchmarks.described import context_of
from feedback.evaluation.trials import answered, noisy_votes
from feedback.learners.adoption import Adoption
from feedback.learners.adoption.network import fit_threshold, infer
from feedback.learners.base import Context, Evidence, Learner
from feedback.learners.ranking import Request
from feedback.learners.registry import METHODS, make_learner
from search.space import Ids, unit

CHOICES = METHODS["adoption"].descriptors
SEARCHES, PAGE, ROUNDS, WRONG, SMALLEST = 60, 9, 3, 0.1, 25

# Whether the wanted concept, and the one most like it, get a yes on the first two pages.
STARTS = {"consistent": (True, False), "too broad": (True, True), "changed mind": (False, True)}


def load(collection: Collection) -> tuple[Context, list[Ids]]:
    labels = np.array([row["concept"] for row in collection.truth])
    concepts = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return context_of(collection, [choice.name for choice in CHOICES]), [
        ids for ids in concepts if len(ids) >= SMALLEST
    ]


def openings(context: Context, concepts: list[Ids], start: str) -> Iterator[tuple[Evidence, Ids]]:
    """Three pages, each with three wanted images, three look-alikes and three others. The third is marked rightly."""
    rng = np.random.default_rng(1)
    centres = unit(np.array([context.space.centred(ids).mean(axis=0) for ids in concepts]))
    most_alike = (centres @ centres.T - 2 * np.eye(len(centres))).argmax(axis=1)
    for at in np.resize(np.arange(len(concepts)), SEARCHES):
        wanted, alike = concepts[at], concepts[most_alike[at]]
        groups = (wanted, alike, np.setdiff1d(context.space.ids, np.union1d(wanted, alike)))
        pages = np.hstack([rng.choice(group, (3, 3), replace=False) for group in groups])
        evidence = Evidence()
        for shown, liked in zip(pages, (STARTS[start], STARTS[start], STARTS["consistent"]), strict=True):
            evidence = answered(evidence, shown, noisy_votes(np.repeat([*liked, False], 3), WRONG, rng))
        yield evidence, wanted


def finish(learner: Learner, context: Context, evidence: Evidence, wanted: Ids, seed: int) -> Iterator[Evidence]:
    """The search after each of the learner's own pages."""
    rng = np.random.default_rng(seed)
    for _ in range(ROUNDS):
        shown = learner.page(evidence, context, PAGE, rng).ids
        evidence = answered(evidence, shown, noisy_votes(np.isin(shown, wanted), WRONG, rng))
        yield evidence


def found(learner: Learner, context: Context, concepts: list[Ids], start: str) -> float:
    """The share that the learner's pages show of the matches that they have room for."""
    shares = []
    for seed, (opening, wanted) in enumerate(openings(context, concepts, start)):
        *_, last = finish(learner, context, opening, wanted, seed)
        left = np.setdiff1d(wanted, opening.spent)
        shares.append(np.isin(left, last.spent).sum() / min(len(left), ROUNDS * PAGE))
    return float(np.mean(shares))


def fitted_threshold(context: Context, concepts: list[Ids]) -> float:
    values, relevant = list[float](), list[bool]()
    for start in STARTS:
        for seed, (opening, wanted) in enumerate(openings(context, concepts, start)):
            *earlier, _ = opening, *finish(make_learner("mars", "category"), context, opening, wanted, seed)
            for evidence in earlier:
                beliefs = infer(Request(evidence, context, PAGE, np.random.default_rng(seed), CHOICES))
                values.extend(beliefs.values)
                relevant.extend(np.isin(beliefs.good, wanted))
    return fit_threshold(values, relevant)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--vectors", type=Path, help="a folder in which the embeddings are kept between runs")
    parser.add_argument("--fit", action="store_true", help="train the threshold instead")
    arguments = parser.parse_args()
    context, concepts = load(Collection(arguments.collection, arguments.vectors))
    if arguments.fit:
        print(f"threshold {fitted_threshold(context, concepts):.2f}")
        return
    for method in ("mars", "rocchio"):
        alone = make_learner(method, "category")
        for start in STARTS:
            before, after = (found(one, context, concepts, start) for one in (alone, Adoption(CHOICES, alone)))
            print(f"{method:8} {start:13} alone {before:.2f}  with adoption {after:.2f}")


if __name__ == "__main__":
    main()
