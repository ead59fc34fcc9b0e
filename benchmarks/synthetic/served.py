"""A synthetic library that is made once, and a copy of it to serve and to change."""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import psutil

from cbvir.cli import set_up_django
from tests.support.deployments import Deployment

QUIET = 0.1  # of one core
PATIENCE = 120  # seconds to wait for that


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--real", nargs="+", type=Path, help="vectors to mix: .npy files, or indexed libraries' homes")
    parser.add_argument("--keep", type=Path, help="a folder in which the library is kept for the next run")
    parser.add_argument("--json", action="store_true")


@contextlib.contextmanager
def library(options: argparse.Namespace, sessions: int = 0) -> Iterator[Any]:
    """A `Deployment` that has yet to start. Django is set up on its home, so import no model before.

    One with `sessions` is lived in, and has looks and descriptors too.
    """
    with tempfile.TemporaryDirectory() as scratch:
        site = Deployment.embedded(Path(scratch))
        original = options.keep / f"{options.images}-{sessions}" if options.keep else site.home
        if not original.exists():
            _make(original, options, sessions)
        if options.keep:
            shutil.copytree(original, site.home)
        if sys.platform != "win32":
            os.sync()  # or the first marks would wait for gigabytes to reach the disk
        os.environ["CBVIR_HOME"] = str(site.home)
        set_up_django()
        from cbvir.operations import schema

        schema.upgrade()
        (backups := site.home / "backups").mkdir(exist_ok=True)
        (backups / "daily-none.zip").touch()  # or a server would begin by backing a kept library up
        yield site


def _make(home: Path, options: argparse.Namespace, sessions: int) -> None:
    from benchmarks.synthetic import samples

    print(f"Making a library of {options.images:,} images.", file=sys.stderr)
    real, unfinished = options.real or [samples.vector_file()], home.with_suffix(".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    words = [unfinished, *real, "--images", options.images, "--sessions", sessions, "--settled"]
    words += ["--looks"] if sessions else []
    subprocess.run([sys.executable, "-m", "benchmarks.synthetic", *map(str, words)], stdout=sys.stderr, check=True)
    unfinished.rename(home)


def client_for(site: Any, name: str, role: str) -> httpx.Client:
    """Of a new person."""
    from cbvir.accounts import people, tokens
    from cbvir.accounts.models import OPERATOR, Role

    secret = tokens.issue(OPERATOR, people.add(OPERATOR, f"simulated {name}", Role(role)))
    return httpx.Client(base_url=site.url, headers={"Authorization": f"Bearer {secret}"}, trust_env=False, timeout=600)


def total(root: int, measure: Any) -> float:
    """Over a process and its descendants."""
    amounts = []
    for process in [psutil.Process(root), *psutil.Process(root).children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            amounts.append(measure(process))
    return sum(amounts)


def resident_bytes(root: int) -> float:
    """Shared pages count in each process."""
    return total(root, lambda process: process.memory_info().rss)


def processor_seconds(root: int) -> float:
    return total(root, lambda process: sum(process.cpu_times()[:4]))


def wait_until_quiet(root: int) -> None:
    """A server that has just started loads its model and sweeps for work."""
    for _ in range(PATIENCE):
        before = processor_seconds(root)
        time.sleep(1)
        if processor_seconds(root) - before < QUIET:
            return
