"""Faults at random moments, under a stream of marks and an ingest. Then an audit of marks, images and categories.

python -m benchmarks.faults [--times 10] [FAULT...]

It needs PostgreSQL and Redis on the machine, and root for the small disk. The model is a tiny one with random weights.
"""

import argparse
import contextlib
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tests.support.deployments import Deployment
from tests.support.services import Postgres, Redis
from tests.support.tiny_model import write_tiny_model
from tests.support.turmoil import Turmoil

TWICE = """
from celery import Celery
send = Celery.send_task
Celery.send_task = lambda *given, **named: [send(*given, **named) for _ in range(2)][0]
"""
DISK_MEGABYTES = 400

Scene = tuple[Any, list[Callable[[], None]]]  # a deployment, and the faults of one repetition


@contextlib.contextmanager
def production(folder: Path, prelude: str = "") -> Iterator[tuple[Any, Any, Any]]:
    with Postgres() as postgres, Redis() as redis:
        yield Deployment.production(folder, postgres, redis, prelude=prelude), postgres, redis


@contextlib.contextmanager
def kills(folder: Path) -> Iterator[Scene]:
    """kill -9 of the web process, the ingest worker and the taxonomy worker"""
    with production(folder) as (site, _, _):
        yield site, [partial(site.kill_and_start, role) for role in ("web", "ingest 1", "taxonomy")]


@contextlib.contextmanager
def services(folder: Path) -> Iterator[Scene]:
    """Redis flushed, Redis restarted and PostgreSQL restarted"""
    with production(folder) as (site, postgres, redis):
        yield site, [redis.flush, redis.restart, postgres.restart]


@contextlib.contextmanager
def twice(folder: Path) -> Iterator[Scene]:
    """Every task delivered twice"""
    with production(folder, TWICE) as (site, _, _):
        yield site, [lambda: None]


@contextlib.contextmanager
def embedded(folder: Path) -> Iterator[Scene]:
    """kill -9 of the embedded server"""
    site = Deployment.embedded(folder)
    yield site, [partial(site.kill_and_start, "web")]


@contextlib.contextmanager
def disk(folder: Path) -> Iterator[Scene]:
    """The embedded library's disk full"""
    site = Deployment.embedded(folder)

    def fill() -> None:
        with contextlib.suppress(OSError), (site.home / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))
        time.sleep(3)
        (site.home / "filler").unlink()

    site.home.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", site.home], check=True)
    try:
        yield site, [fill]
    finally:
        subprocess.run(["umount", "--lazy", site.home], check=True)


SCENES = {scene.__name__: scene for scene in (kills, services, twice, embedded, disk)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", help=", ".join(SCENES))
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--page-size", type=int, default=80, help="three pages of 80 show the whole of a subject")
    options = parser.parse_args()
    for name in options.faults or SCENES:
        with tempfile.TemporaryDirectory() as scratch, SCENES[name](Path(scratch)) as (site, faults):
            turmoil = Turmoil(site, write_tiny_model(Path(scratch) / "model"), page_size=options.page_size)
            with site:
                try:
                    wrong = turmoil.run(faults * options.times, pictures_each=60 // len(faults))
                except AssertionError as error:
                    wrong = [str(error)]
            print(
                f"{SCENES[name].__doc__}, {options.times} times: {turmoil.acknowledged.total():,} marks, "
                f"{len(turmoil.subject_of):,} images. {' '.join(wrong) or 'Nothing is wrong.'}",
                flush=True,
            )
            if wrong:
                print(site.log.read_text()[-6000:])


if __name__ == "__main__":
    main()
