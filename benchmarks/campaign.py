"""A campaign answered by simulated labellers, through the product's own labelling, choosing and stopping.

python -m benchmarks.campaign COLLECTION... [--vectors FOLDER]
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.consensus.collection import Collection
from benchmarks.truth import parent_of
from feedback.votes import NO, UNSURE, YES
from search.space import NO_IDS, ExactSpace, Ids, unit
from taxonomy.consensus.one_of.asking import askable, leads_for, plan
from taxonomy.consensus.one_of.pool import Pool, Rows, label_pool

TARGET = 0.95
SIBLING_SHARE = 0.7  # of wrong answers, where the concept has siblings
UNSURE_SHARE = 0.03
GRID = 12


@dataclass(frozen=True)
class Crowd:
    name: str
    errors: tuple[float, ...]  # for each labeller, the share of firm answers that are wrong


CROWDS = (
    Crowd("Five, 10% wrong", (0.1,) * 5),
    Crowd("Five, 20% wrong", (0.2,) * 5),
    Crowd("Four, 10% wrong, and one 90% wrong", (0.1, 0.1, 0.1, 0.1, 0.9)),
    Crowd("One, 3% wrong", (0.03,)),
)


@dataclass(frozen=True)
class Question:
    """`truth` holds positions in `labels`, or their number for "none of these"."""

    labels: list[str]
    truth: Ids

    @classmethod
    def about(cls, labels: list[str], concepts: list[str]) -> "Question":
        return cls(labels, np.array([labels.index(c) if c in labels else len(labels) for c in concepts]))

    def answer(self, image: int, error: float, rng: np.random.Generator) -> list[tuple[int, int]]:
        """The (label, vote) marks of one answer."""
        said, count = self.truth[image], len(self.labels)
        if rng.random() < UNSURE_SHARE:
            return [(label, UNSURE) for label in range(count)]
        if rng.random() < error:
            others = [other for other in range(count + 1) if other != said]
            family = parent_of(self.labels[said]) if said < count else None
            siblings = [other for other in others if other < count and parent_of(self.labels[other]) == family]
            said = rng.choice(siblings if siblings and rng.random() < SIBLING_SHARE else others)
        return [(said, YES)] if said < count else [(label, NO) for label in range(count)]


def run(pool: Pool, question: Question, crowd: Crowd, seed: int, with_examples: bool) -> tuple[int, float, float]:
    """The answers taken, the share of right labels, and the share that the campaign expected.

    As in the product, images that are rightly under none of the labels do not count as right.
    """
    rng, count, people = np.random.default_rng(seed), len(question.labels), len(crowd.errors)
    marks: dict[tuple[int, int], list[tuple[int, int]]] = {}
    examples = [rng.choice(pool.ids[question.truth == label]) for label in range(count * with_examples)]
    leads = leads_for(pool.space, pool.space.vectors(np.array(examples, np.int64)))
    checked, taken, turn = list[int](), 0, 0
    while True:
        table = np.array([(*pair, *mark) for pair, own in marks.items() for mark in own], np.int64).reshape(-1, 4).T
        labelling = label_pool(pool, Rows(table[0], table[1], table[2], table[3].astype(np.int8)), count, NO_IDS)
        planned = plan(labelling, TARGET, leads=leads, checked=np.array(checked, np.int64), seed=seed)
        order, before, idle = planned.order, taken, 0
        while not planned.is_sure and taken - before < planned.batch and idle < people:
            user, turn = turn % people, turn + 1
            done = np.array([image for image, who in marks if who == user], np.int64)
            grid = order[askable(order, planned.again, done)][:GRID]
            checked += np.intersect1d(grid, done).tolist()
            marks |= {(image, user): question.answer(image, crowd.errors[user], rng) for image in grid.tolist()}
            order, taken, idle = order[~np.isin(order, grid)], taken + len(grid), 0 if len(grid) else idle + 1
        if taken == before:
            relevant = np.isin(labelling.label, range(count)) | (question.truth < count)
            return taken, float((labelling.label == question.truth)[relevant].mean()), planned.expected


def enlarged(pool: Pool, question: Question, size: int) -> tuple[Pool, Question]:
    """Each new vector mixes two real ones of one concept, with noise."""
    rng, vectors = np.random.default_rng(0), pool.space.vectors(pool.ids)
    one, ranked = rng.integers(len(vectors), size=size), np.argsort(question.truth)
    starts = np.searchsorted(question.truth[ranked], np.arange(question.truth.max() + 2))
    truth = question.truth[one]
    other, share = ranked[rng.integers(starts[truth], starts[truth + 1])], rng.random((size, 1), np.float32)
    noise = rng.standard_normal((size, vectors.shape[1]), np.float32) * vectors.std(axis=0) * 0.5
    space = ExactSpace.of(unit(share * vectors[one] + (1 - share) * vectors[other] + noise))
    return Pool(space.ids, space), Question(question.labels, truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path, help="folders with images/ and truth.csv")
    parser.add_argument("--vectors", type=Path, help="a folder that caches the embeddings")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--crowds", type=int, default=len(CROWDS), help="how many of the crowds to try")
    parser.add_argument("--labels", nargs="+", help="offer only these concepts; with one, the question is yes or no")
    parser.add_argument("--examples", action="store_true", help="the curator gives one example of each label")
    parser.add_argument("--images", type=int, help="enlarge the collection to this many mixed vectors")
    options = parser.parse_args()

    print("| Collection | Simulated labellers | Answers | Of three votes each | Right | Worst | Expected | Seconds |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for folder in options.collections:
        collection = Collection(folder, options.vectors)
        concepts, space = [row["concept"] for row in collection.truth], collection.embeddings
        pool, question = Pool(space.ids, space), Question.about(options.labels or sorted(set(concepts)), concepts)
        if options.images:
            pool, question = enlarged(pool, question, options.images)
        for crowd in CROWDS[: options.crowds]:
            started = time.process_time()
            runs = np.array([run(pool, question, crowd, seed, options.examples) for seed in options.seeds])
            (taken, right, expected), seconds = runs.mean(axis=0), (time.process_time() - started) / len(runs)
            print(
                f"| {collection.name} | {crowd.name} | {taken:,.0f} | {taken / 3 / len(pool.ids):.1%} | {right:.3f} "
                f"| {runs[:, 1].min():.3f} | {expected:.3f} | {seconds:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
