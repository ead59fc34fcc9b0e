"""Measures the ways to ask on a collection's own pictures. docs/searching.md has the results.

    python -m benchmarks.asking COLLECTION [crops objects paintings copies absent] [--vectors CACHE]

COLLECTION holds images/ and truth.csv (image, concept). `absent` assumes a collection like corel.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.asking import measures
from benchmarks.consensus.collection import Collection

MEASURES = {
    m.__name__: m for m in (measures.crops, measures.objects, measures.paintings, measures.copies, measures.absent)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("measures", nargs="*", help="without any, all of them")
    parser.add_argument("--vectors", type=Path, help="a folder in which the embeddings are kept between runs")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(MEASURES):
        parser.error(f"there is no measure {min(unknown)}")
    library = measures.Library(Collection(arguments.collection, arguments.vectors))
    for name in arguments.measures or MEASURES:
        print(name, json.dumps(MEASURES[name](library, np.random.default_rng(arguments.seed))), flush=True)


if __name__ == "__main__":
    main()
