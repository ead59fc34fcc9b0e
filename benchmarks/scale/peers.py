"""One query against float32 vectors in memory, with no database, learner or HTTP."""

import os
import statistics
import time
from collections.abc import Callable

import faiss
import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.scale.searches import PAGE
from search.space import Vectors


def scans(matrix: Vectors, *, with_scikit_learn: bool) -> dict[str, float]:
    """Median milliseconds, on one core or on all, whichever is faster."""
    query = matrix[:10].mean(axis=0) - matrix[-10:].mean(axis=0)
    peers: dict[str, tuple[Callable[[], object], int]] = {
        "numpy": (lambda: np.argpartition(matrix @ query, -PAGE)[-PAGE:], 7),
        "faiss_flat": (lambda: faiss.knn(query[None], matrix, PAGE, faiss.METRIC_INNER_PRODUCT), 7),
    }
    if with_scikit_learn:
        brute = NearestNeighbors(n_neighbors=PAGE, metric="cosine", algorithm="brute").fit(matrix)
        peers["scikit_learn"] = (lambda: brute.kneighbors(query[None]), 1)
    return {name: min(_median(*peer, threads) for threads in {1, os.cpu_count() or 1}) for name, peer in peers.items()}


def _median(scan: Callable[[], object], repeats: int, threads: int) -> float:
    times = []
    with threadpool_limits(threads):
        for _ in range(repeats):
            start = time.perf_counter()
            scan()
            times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times), 1)
