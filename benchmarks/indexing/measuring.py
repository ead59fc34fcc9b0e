"""Both indexers are timed from their process's start to its exit, with the model already on disk."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.indexing import baseline
from benchmarks.synthetic import served
from cbvir.home import DATABASE
from search.model import store
from search.space import Vectors, unit
from tests.support.site import Site

THUMBNAILS_COMPARED = 100
MILESTONES = {
    "names_searchable_s": "SELECT count(*) >= :all FROM library_image",
    "first_tiles_s": "SELECT count(*) > 0 FROM library_image WHERE picture != ''",
    "all_tiles_s": "SELECT count(*) >= :all FROM library_image WHERE picture != ''",
}
STORED = """
SELECT picture, data FROM library_location l JOIN library_image i ON i.id = l.image_id
JOIN search_vector v ON v.image_id = i.id JOIN search_recipe r ON r.id = recipe_id WHERE is_active ORDER BY path
"""


def measure(folder: Path, scratch: Path, latency: int) -> dict[str, Any]:
    count = sum(bool(file.read_bytes()) for file in folder.iterdir())  # so that both find them in the system's cache
    encoder = store.open_encoder()
    encoder.open_for_pictures()
    graph, saved = encoder.graph_file("vision-float32"), scratch / "baseline.npy"
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", baseline.__name__, graph, folder, saved], check=True)
    bare = count / (time.perf_counter() - start)

    runs = {"ingest": _ingest(site := Site(scratch / "local"), folder, count)}
    if latency:
        path = os.pathsep.join([str(Path(__file__).with_name("share")), *sys.path])
        share = Site(scratch / "share", PYTHONPATH=path, SHARE_FOLDER=str(folder), SHARE_MILLISECONDS=str(latency))
        runs[f"ingest with {latency} ms of latency"] = _ingest(share, folder, count)
    for run in runs.values():
        run |= {"per_second": round(count / run["seconds"], 1), "ratio": round(count / run["seconds"] / bare, 2)}

    with closing(sqlite3.connect(site.home / DATABASE)) as database:
        pictures, data = zip(*database.execute(STORED), strict=True)
    ours = unit(np.array([np.frombuffer(row, "<f2") for row in data], np.float32))
    thumbnails = [next(site.home.rglob(f"{picture}.jpg")) for picture in pictures[:THUMBNAILS_COMPARED]]
    return {
        "images": count,
        "baseline_per_second": round(bare, 1),
        **runs,
        "cosine to float32 of the thumbnail": _cosines(
            ours[:THUMBNAILS_COMPARED], baseline.vectors_of(thumbnails, graph)
        ),
        "cosine to float32 of the original": _cosines(ours, np.load(saved)),
    }


def _ingest(site: Any, folder: Path, count: int) -> dict[str, float]:
    site.run("sources", "list")  # makes the home
    figures, memory, start = dict[str, float](), 0.0, time.perf_counter()
    with closing(sqlite3.connect(site.home / DATABASE)) as database, site.spawn("ingest", folder) as ingest:
        while ingest.poll() is None:
            memory = max(memory, served.resident_bytes(ingest.pid))
            for name, query in MILESTONES.items():
                if name not in figures and database.execute(query, {"all": count}).fetchone()[0]:
                    figures[name] = round(time.perf_counter() - start, 1)
            time.sleep(0.1)
    if ingest.returncode:
        raise SystemExit(site.log.read_text())
    return figures | {"seconds": round(time.perf_counter() - start, 1), "peak_rss_mb": round(memory / 2**20)}


def _cosines(these: Vectors, those: Vectors) -> dict[str, float]:
    cosines = (these * those).sum(axis=1)
    return {"mean": round(float(cosines.mean()), 4), "worst": round(float(cosines.min()), 4)}
