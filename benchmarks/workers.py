"""One, two and four ingest workers on the same pictures: is any done twice, and what does each cost?

python -m benchmarks.workers FOLDER [--images 150]
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.synthetic.served import processor_seconds
from tests.support.deployments import Deployment
from tests.support.services import Postgres, Redis
from tests.support.site import eventually

# Each process notes the pictures that it embeds, and the time that it waits for the database and the broker.
WATCH = """
import os, time
from celery import Celery
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from search.model.encoder import Encoder
notes = os.open({notes!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
def watch(owner, name, kind):
    original = getattr(owner, name)
    def watched(self, *given, **named):
        start = time.perf_counter()
        try:
            return original(self, *given, **named)
        finally:
            amount = len(given[0]) if kind == "pictures" else time.perf_counter() - start
            os.write(notes, f"{{kind}} {{amount}}\\n".encode())
    setattr(owner, name, watched)
watch(Encoder, "pictures", "pictures"), watch(Celery, "send_task", "broker")
watch(CursorWrapper, "_execute", "database"), watch(BaseDatabaseWrapper, "_commit", "database")
"""
WARM_UP_EACH = 16


def measure(files: list[Path], images: int, count: int, scratch: Path, postgres: Any, redis: Any) -> str:
    notes = scratch / "notes"
    site = Deployment.production(scratch, postgres, redis, ingest_workers=count, prelude=WATCH.format(notes=str(notes)))
    admin = site.client("admin", "admin")

    def index(name: str, chosen: list[Path], total: int) -> None:
        (scratch / name).mkdir()
        for number, file in enumerate(chosen):
            shutil.copy(file, scratch / name / f"{number}{file.suffix}")
        admin.post("/api/v1/sources/", {"folder": str(scratch / name)}).raise_for_status()
        eventually(lambda: noted("pictures") >= total, 1800)

    def noted(kind: str) -> float:
        lines = (line.split() for line in notes.read_text().splitlines())
        return sum(float(line[1]) for line in lines if line[0] == kind)

    def spent() -> list[float]:
        workers = sum(processor_seconds(process.pid) for role, process in site.processes.items() if "ingest" in role)
        return [time.monotonic(), workers, *(processor_seconds(server.process.pid) for server in (postgres, redis))]

    with site:
        index("warm", files[images : images + WARM_UP_EACH * count], WARM_UP_EACH * count)
        time.sleep(5)
        notes.write_text("")
        before = spent()
        index("measured", files[:images], images)
        seconds, workers, database, broker = (after - start for after, start in zip(spent(), before, strict=True))
        waits = [noted(kind) / (seconds * count) for kind in ("database", "broker")]
        time.sleep(10)  # anything that is being done a second time ends meanwhile
        total = workers + database + broker
        return (
            f"| {count} | {noted('pictures') - images:.0f} | {1000 * total / images:.0f} | {database / total:.1%} "
            f"| {broker / total:.1%} | {waits[0]:.1%} | {waits[1]:.1%} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--images", type=int, default=150)
    options = parser.parse_args()
    files = sorted(options.folder.rglob("*.jpg"))
    print("| Workers | Done twice | Processor ms an image | PostgreSQL's share | Redis's | Waiting for each | |")
    for count in (1, 2, 4):
        with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres, Redis() as redis:
            print(measure(files, options.images, count, Path(scratch), postgres, redis), flush=True)


if __name__ == "__main__":
    main()
