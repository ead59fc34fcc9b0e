"""Clusters around medoids: PAM, CLARA and the silhouette (Kaufman and Rousseeuw), as in MUSE's section 4.6.2."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from search.descriptors.features import Choice, Feature, Stored, spread_over
from search.space import NO_IDS, Ids, Space, Vectors, chunks

Positions = NDArray[np.intp]

PAM_LIMIT = 500  # above it, CLARA runs PAM on samples of this size
CLARA_SAMPLES = 5
CLARA_JUDGES = 5000  # the images on which CLARA compares its samples' medoids
MOST_CLUSTERS = 64
UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Clustering:
    ids: Ids  # ascending
    labels: Positions  # each image's cluster, as a position in `medoids`
    distances: Vectors  # from each image to its medoid
    medoids: Ids
    apart: Vectors  # (k, k), between the medoids
    silhouette: float

    def labels_of(self, ids: Ids) -> Positions:
        """`UNKNOWN` for an image that came after the clustering."""
        if not len(self.ids):
            return np.full(len(ids), UNKNOWN)
        at = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        return np.where(self.ids[at] == ids, self.labels[at], UNKNOWN)

    def members(self, label: int) -> Ids:
        """The most typical first: the medoid, even among images that look just like it."""
        ids = self.ids[inside := self.labels == label]
        return ids[np.lexsort((self.distances[inside], ids != self.medoids[label]))]


def pam(distances: Vectors, count: int) -> Positions:
    """Up to `count` medoids that no single swap improves, for (n, n) distances. Each step costs n squared.

    There are fewer only when there are fewer different points.
    """
    medoids = [int(distances.sum(axis=0).argmin())]
    while len(medoids) < count:
        nearest = distances[:, medoids].min(axis=1, keepdims=True)
        if nearest.max() < 1e-5:
            break
        medoids.append(int(np.maximum(nearest - distances, 0).sum(axis=0).argmax()))
    while len(medoids) > 1:
        changes = _swap_changes(distances, medoids)
        out, into = np.unravel_index(changes.argmin(), changes.shape)
        if changes[out, into] > -1e-4 * distances[:, medoids].min(axis=1).mean() - 1e-5:
            break
        medoids[out] = int(into)
    return np.array(medoids)


def _swap_changes(distances: Vectors, medoids: list[int]) -> Vectors:
    """(k, n): how the total distance changes when a point takes a medoid's place."""
    to_medoids = distances[:, medoids]
    first, second = np.hsplit(np.partition(to_medoids, 1, axis=1)[:, :2], 2)
    if_own_stays = np.minimum(distances, first)
    if_own_goes = np.minimum(distances, second)
    owners = np.eye(len(medoids), dtype=np.float32)[to_medoids.argmin(axis=1)]
    return (if_own_stays - first).sum(axis=0) + owners.T @ (if_own_goes - if_own_stays)


def silhouette(distances: Vectors, labels: Positions) -> float:
    """From -1 to 1: how much nearer points are to their own cluster than to the next. A lone point counts 0."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0
    own = np.eye(len(sizes), dtype=bool)[labels]
    totals = distances @ own.astype(np.float32)
    within = totals[own] / np.maximum(sizes[labels] - 1, 1)
    outside = np.where(own, np.inf, totals / sizes).min(axis=1)
    widths = (outside - within) / np.maximum(np.maximum(outside, within), 1e-9)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())


def best_medoids(distances: Vectors, counts: Iterable[int]) -> tuple[Positions, float]:
    """PAM's medoids at whichever of `counts` has the widest silhouette, and that silhouette."""
    tried = (pam(distances, count) for count in counts)
    scored = ((medoids, silhouette(distances, distances[:, medoids].argmin(axis=1))) for medoids in tried)
    return max(scored, key=lambda pair: pair[1])


def cluster_counts(images: int) -> list[int]:
    """The values of K to try. Left free, the silhouette picks 2 for most descriptors, which narrows no search."""
    most = int(np.clip(2 * np.sqrt(images), 2, MOST_CLUSTERS))
    return sorted({int(count) for count in np.geomspace(max(most // 8, 2), most, 10).round()})


def cluster_library(name: str, space: Space, stored: Stored) -> Clustering:
    """Clusters a space by one descriptor. The same images give the same clusters.

    It takes about a second, plus one pass over the space in chunks.
    """
    ids = space.ids
    if not len(ids):
        return Clustering(
            NO_IDS, np.empty(0, np.intp), np.empty(0, np.float32), NO_IDS, np.empty((0, 0), np.float32), 0.0
        )
    feature, rng = Feature(Choice(name), space, stored), np.random.default_rng(0)

    def among(sample: Ids) -> Vectors:
        rows = feature.rows(sample)
        return feature.between(rows, rows)

    sample = space.sample(PAM_LIMIT, rng)
    positions, width = best_medoids(among(sample), cluster_counts(len(ids)))
    medoids = sample[positions]
    if len(ids) > PAM_LIMIT:
        samples = [np.union1d(medoids, space.sample(PAM_LIMIT, rng)) for _ in range(CLARA_SAMPLES - 1)]
        rivals = [medoids, *(sample[pam(among(sample), len(medoids))] for sample in samples)]
        judges = feature.rows(spread_over(ids, CLARA_JUDGES))
        medoids = min(rivals, key=lambda rival: float(feature.between(feature.rows(rival), judges).min(axis=0).sum()))
    centres, labels, distances = feature.rows(medoids), [], []
    for chunk in chunks(ids):
        to_medoids = feature.between(centres, feature.rows(chunk))
        labels.append(to_medoids.argmin(axis=0))
        distances.append(to_medoids.min(axis=0))
    return Clustering(ids, np.concatenate(labels), np.concatenate(distances), medoids, among(medoids), width)
