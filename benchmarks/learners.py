"""Every learner's pages to a target and matches found, with simulated searchers, in one process.

    python -m benchmarks.learners COLLECTION [--vectors CACHE] [--method NAME]... [--test target|category]

COLLECTION holds images/, truth.csv (image, concept) and eye.npy: for each row, a vector from a model that the product
does not use, by which the searchers judge likeness.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.consensus.collection import Collection
from benchmarks.described import context_of
from feedback.evaluation import contenders_of, descriptors_to_evaluate
from feedback.evaluation.searchers import Truth
from feedback.evaluation.trials import Plan, answered, category_test, chance_pages
from feedback.learners.base import Context, Evidence, Learner
from feedback.learners.registry import make_learner
from feedback.votes import NO, SEEN, YES
from search.space import Vectors

PAGE, EYE_NOISE, EXAMPLES_EACH = 9, 0.05, 3
FARTHEST_FIRST = np.array([NO] * 3 + [SEEN] * (PAGE - 4) + [YES], np.int8)


def pages_to(target: int, learner: Learner, context: Context, eye: Vectors) -> int:
    """The searcher says yes to the closest image and no to the three farthest, and never gives up."""
    rng, evidence = np.random.default_rng(target), Evidence()
    while target not in (shown := learner.page(evidence, context, PAGE, rng).ids):
        likeness = eye[shown] @ eye[target] + rng.normal(0, EYE_NOISE, PAGE)
        evidence = answered(evidence, shown, FARTHEST_FIRST[likeness.argsort().argsort()])
    return len(evidence.turns) + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--vectors", type=Path, help="a folder in which embeddings and descriptors are kept")
    parser.add_argument("--method", action="append", default=[], help="a learner, or default; without any, all")
    parser.add_argument("--test", choices=["target", "category"], help="without it, both")
    parser.add_argument("--targets", type=int, default=100)
    arguments = parser.parse_args()
    collection, contenders = Collection(arguments.collection, arguments.vectors), contenders_of(arguments.method, [])
    context = context_of(collection, descriptors_to_evaluate(contenders))
    ids, eye = context.space.ids, np.load(arguments.collection / "eye.npy").astype(np.float32)
    truth = Truth(ids, [row["concept"] for row in collection.truth])
    plan = Plan(PAGE, most_pages=len(ids), examples=EXAMPLES_EACH * len(truth.categories))
    targets = context.space.sample(arguments.targets, np.random.default_rng(plan.seed)).tolist()
    for one in contenders:
        line = f"{one.label:14}"
        if arguments.test != "category":
            pages = np.array([pages_to(target, make_learner(one.method, "target"), context, eye) for target in targets])
            line += f" pages {pages.mean():5.1f} ± {pages.std() / len(pages) ** 0.5:.1f}"
            line += f"  effectiveness {chance_pages(len(ids), plan) / pages.mean():4.1f}"
        if arguments.test != "target":
            line += f"  found {category_test(make_learner(one.method, 'category'), context, truth, plan).found:.3f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
