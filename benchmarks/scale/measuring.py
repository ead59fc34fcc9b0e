"""The run itself, once Django is set up on the library."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from django.db.models import Q

from benchmarks.scale import peers
from benchmarks.scale.searches import Searches, agreement, timing
from benchmarks.synthetic import served
from cbvir.accounts.models import Collection
from cbvir.library.models import Location, Source
from cbvir.library.scope import Scope, common_scope
from search import index

ROUNDS = 4  # of a search
CASES: dict[str, dict[str, Any]] = {
    "target": {"goal": "target"},
    "filter 50%": {"filters": {"size": "<5000kb"}},
    "filter 1%": {"filters": {"size": "<100kb"}},
    "filter 0.01%": {"filters": {"size": "<1kb"}},
}


def measure(site: Any, searches: int, *, every_case: bool) -> dict[str, Any]:
    index.FRESH = index.MOST_FRESH = sys.maxsize  # in this process the index is a matrix, scanned exactly
    admin, member = served.client_for(site, "admin", "admin"), served.client_for(site, "member", "member")
    if every_case:
        _hide_half()
    rng = np.random.default_rng(0)
    examples = rng.choice(index.ids_of(Scope()), 2 * searches, replace=False).tolist()
    # Private searches teach nothing, so that the categories are the same when their pages are made again here.
    cases = {"private": Searches(admin, examples[searches:], ROUNDS, {"private": True})}
    if every_case:
        few, seen = examples[: searches // 2], rng.choice(index.ids_of(common_scope()), searches // 2).tolist()
        cases |= {name: Searches(admin, few, ROUNDS, {"private": True, **body}) for name, body in CASES.items()}
        cases["access 50%"] = Searches(member, seen, ROUNDS, {"private": True})

    start = time.perf_counter()
    with site, _memory_of(server := site.processes["web"].pid) as memory:
        Searches(admin, examples[:1], 0, {"private": True}).run()
        restart = time.perf_counter() - start
        served.wait_until_quiet(server)
        answered = {name: case.run() for name, case in cases.items()}
        results = {name: timing(rounds) | agreement(rounds) for name, rounds in answered.items()}
        scans = peers.scans(index.embeddings(Scope()).matrix, with_scikit_learn=every_case)
        teaching = Searches(admin, examples[:searches], ROUNDS).run()
    figures: dict[str, Any] = timing(teaching) | {
        "exact_scan_ms": min(scans["numpy"], scans["faiss_flat"]),
        "recall": results["private"]["recall"],
        "peak_rss_mb": round(max(memory) / 2**20),
    }
    return figures | ({"restart_s": round(restart, 1), "scans_ms": scans, "cases": results} if every_case else {})


def _hide_half() -> None:
    """Whole families of subjects go to a closed collection, as they would with a real source."""
    closed = Collection.objects.create(name="closed", is_open=False)
    source = Source.objects.create(name="closed", root="/closed", collection=closed)
    Location.objects.filter(reduce(or_, (Q(path__contains=f"{odd}/subject") for odd in "13579"))).update(source=source)


@contextlib.contextmanager
def _memory_of(server: int) -> Iterator[list[float]]:
    """Samples of the resident memory of the server and all its children."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            samples.append(served.resident_bytes(server))

    (thread := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
