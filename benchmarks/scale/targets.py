"""Pages until `target` shows a picture, through the index and with exact scans. Prints JSON.

python -m benchmarks.scale.targets [--images 100000] [--targets 30]
"""

import argparse
import json
import sys

import numpy as np

from benchmarks.synthetic import served
from feedback.evaluation.trials import answered
from feedback.learners.base import Context, Evidence
from feedback.learners.target import TargetLearner
from feedback.votes import NO, SEEN, YES
from search.space import Space

PAGE, MOST_PAGES, EYE_NOISE = 25, 40, 0.05


def pages_to(target: int, space: Space) -> int:
    """The simulated searcher says yes to the two closest pictures of a page, and no to the three farthest."""
    votes = np.array([NO] * 3 + [SEEN] * (PAGE - 5) + [YES] * 2, np.int8)
    rng, evidence, wanted = np.random.default_rng(target), Evidence(), space.centred(np.array([target]))[0]
    for pages in range(1, MOST_PAGES):
        if target in (shown := TargetLearner().page(evidence, Context(space), PAGE, rng).ids):
            return pages
        likeness = space.centred(shown) @ wanted + rng.normal(0, EYE_NOISE, PAGE)
        evidence = answered(evidence, shown, votes[likeness.argsort().argsort()])
    return MOST_PAGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    served.add_arguments(parser)
    parser.add_argument("--targets", type=int, default=30)
    options = parser.parse_args()
    with served.library(options):
        from cbvir.library.scope import Scope
        from search import index, recipes

        spaces = {"index": index.embeddings(Scope())}
        index.FRESH = index.MOST_FRESH = sys.maxsize
        spaces["exact"] = index.Index(recipes.active_model()).space(recipes.active_model(), Scope())
        targets = spaces["exact"].sample(options.targets, np.random.default_rng(0)).tolist()
        pages = {name: np.array([pages_to(target, space) for target in targets]) for name, space in spaces.items()}
    print(
        json.dumps({name: {"pages": own.mean(), "error": own.std() / len(own) ** 0.5} for name, own in pages.items()})
    )


if __name__ == "__main__":
    main()
