import argparse
import json

from benchmarks import scale
from benchmarks.synthetic import served

parser = argparse.ArgumentParser(prog="python -m benchmarks scale", description=scale.__doc__)
served.add_arguments(parser)
parser.add_argument("--searches", type=int, default=20, help="of four rounds each")
parser.add_argument("--all", action="store_true", help="also a restart, `target`, filters, access and scikit-learn")
options = parser.parse_args()
if options.images < 100 or not 2 <= options.searches <= options.images // 2:
    parser.error("It needs 100 images, 2 searches, and two images for each search.")
with served.library(options) as site:
    from benchmarks.scale.measuring import measure

    print(json.dumps(measure(site, options.searches, every_case=options.all), indent=None if options.json else 2))
