"""How long `cbvir ingest` takes, from start to exit, on a folder in which nothing has changed.

The files are real but empty, and their images are written straight into the database, since a rescan opens no file.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from cbvir.cli import set_up_django

COMMAND = [sys.executable, "-c", "from cbvir.cli import main; main()"]
FILES_IN_A_FOLDER = 200


def build(folder: Path, count: int) -> None:
    from django.db import transaction
    from django.db.models import F

    from cbvir.accounts.models import OPERATOR
    from cbvir.library import sources
    from cbvir.library.ingest.scanning import SCANNING
    from cbvir.library.models import Image, Location
    from cbvir.library.stages import drain

    for number in range(count):
        inner = folder / f"{2000 + number % 25}" / f"Roll {number // (25 * FILES_IN_A_FOLDER)}"
        inner.mkdir(parents=True, exist_ok=True)
        (inner / f"IMG_{number:07}.jpg").touch()
    sources.add_folder(OPERATOR, folder)
    drain(SCANNING)
    with transaction.atomic():
        files = Location.objects.values_list("pk", flat=True)
        Image.objects.bulk_create((Image(pk=pk, width=4, height=3, picture=f"{pk:064}") for pk in files), 2000)
        Location.objects.update(image=F("pk"), step=Location.Step.DONE)


def rescan(folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([*COMMAND, "ingest", folder, "--json"], check=True, capture_output=True)
    if any((changes := json.loads(done.stdout)).values()):
        raise SystemExit(f"The rescan found changes: {changes}")
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["CBVIR_HOME"] = f"{scratch}/home"
        subprocess.run([*COMMAND, "sources", "list"], check=True)  # makes the home
        set_up_django()
        build(folder := Path(scratch, "photos"), options.files)
        seconds, processor = map(statistics.median, zip(*(rescan(folder) for _ in range(options.runs)), strict=True))
    print(json.dumps({"files": options.files, "seconds": round(seconds, 2), "processor_seconds": round(processor, 2)}))


if __name__ == "__main__":
    main()
