import argparse
import json
import tempfile
from pathlib import Path

from benchmarks import indexing
from benchmarks.indexing import files, measuring

parser = argparse.ArgumentParser(prog="python -m benchmarks indexing", description=indexing.__doc__)
parser.add_argument("photos", type=Path, help="a folder of JPEG files. If they are too few, they are varied")
parser.add_argument("--count", type=int, default=300)
parser.add_argument("--latency", type=int, default=20, help="ms to open a file, for one more run. 0 leaves it out")
parser.add_argument("--keep", type=Path, help="a folder in which the files are kept for the next run")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    folder = (options.keep or Path(scratch, "photos")).resolve()
    files.make(options.photos, folder, options.count)
    print(json.dumps(measuring.measure(folder, Path(scratch), options.latency), indent=2))
