"""Makes a large library to measure on. Each image's folder is its true concept."""

import argparse
from pathlib import Path

from benchmarks.synthetic import home

parser = argparse.ArgumentParser(prog="python -m benchmarks.synthetic", description=__doc__)
parser.add_argument("home", type=Path, help="a new folder, to use as CBVIR_HOME")
home.add_arguments(parser, sessions=0)
parser.add_argument("--settled", action="store_true", help="with its taxonomy made, as a server would in time")
parser.add_argument("--looks", action="store_true", help="with looks and descriptors, for every way to ask")
args = parser.parse_args()
made = home.create(args.home, args)
if args.looks:
    from benchmarks.synthetic import rows

    rows.add_looks(made.ids)
if args.settled:
    from taxonomy.pipeline import run

    run.finish()
concepts = len(made.world.concepts)
print(f"{args.home}: {args.images:,} images of {concepts:,} concepts, and {args.sessions:,} searches.")
