import argparse
import json
import os

from threadpoolctl import threadpool_limits

from benchmarks import features
from benchmarks.synthetic import served

SESSIONS = 300

parser = argparse.ArgumentParser(prog="python -m benchmarks features", description=features.__doc__)
served.add_arguments(parser)
parser.add_argument("--only", default="", help="a regular expression for the rows to time")
options = parser.parse_args()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `cbvir` does. NumPy is loaded already, so it is told below
with served.library(options, SESSIONS) as site, threadpool_limits(1, "blas"):
    from benchmarks.features.measuring import measure

    if not options.json:
        print("| | First ms | Later ms | Processor ms | Queries |\n|---|---|---|---|---|")
    for row in measure(site, options.only):
        print(json.dumps(row) if options.json else f"| {' | '.join(map(str, row.values()))} |", flush=True)
