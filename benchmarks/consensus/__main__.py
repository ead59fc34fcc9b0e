"""Prints Markdown tables that compare the consensus methods on collections with a known truth."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.consensus import changing
from benchmarks.consensus.collection import Collection
from benchmarks.consensus.named import compare_named
from benchmarks.consensus.unnamed import Comparison
from benchmarks.truth import SMALLEST_CONCEPT


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.consensus", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="images/ and truth.csv, and answers.csv for a real crowd")
    parser.add_argument("--vectors", type=Path, help="a cache of NAME.npy files; missing ones are computed and saved")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="one simulated crowd for each")
    parser.add_argument("--per-concept", type=int, default=14, help="simulated searches for each concept")
    parser.add_argument("--only-default", action="store_true", help="leave out the paper's method and the baselines")
    parser.add_argument("--changing", nargs="+", choices=changing.TRIALS, help="run these trials in place of the rest")
    parser.add_argument("--shared", nargs="+", default=[], help="concepts that are not foreign to the other folders")
    args = parser.parse_args(argv)
    if args.per_concept < 1:
        parser.error("--per-concept must be at least 1")
    collections = [Collection(folder, args.vectors) for folder in args.folders]
    for collection in collections:
        if not (collection.folder / "truth.csv").is_file():
            parser.error(f"{collection.folder} has no truth.csv")
        if not collection.concepts:
            parser.error(f"{collection.folder} has no concept with {SMALLEST_CONCEPT} images")

    for collection in collections:
        print(f"## {collection.name}\n\n{len(collection.truth):,} images, {len(collection.concepts)} concepts.\n")
        if (collection.folder / "answers.csv").exists():
            print(compare_named(collection), flush=True)
            continue
        if args.changing:
            foreign = changing.foreign_to(collection, collections, args.shared)
            trials = changing.Trials(collection, args.per_concept, foreign)
            print(*(trials.run(name, args.seeds) for name in args.changing), sep="\n", flush=True)
            continue
        comparison = Comparison(collection, args.per_concept, args.only_default)
        for seed in args.seeds:
            comparison.run(seed)
        print(*comparison.tables, sep="\n", flush=True)


if __name__ == "__main__":
    main()
