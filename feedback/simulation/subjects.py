"""What the simulated people search for."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from feedback.evaluation.searchers import NoTruth, Truth
from search.clusters import cluster_library, pam
from search.descriptors import EMBEDDING
from search.descriptors.features import StoredInMemory
from search.space import Ids, Space

SMALLEST = 8  # images in a subject
MOST = 60
CLUSTERS_IN_A_FAMILY = 3


def of_folders(ids: Ids, folders: Sequence[str]) -> list[Ids]:
    """The largest folders on any level. One that holds only what its sub-folder does counts once."""
    held: dict[bytes, Ids] = {}
    with suppress(NoTruth):
        held = {images.tobytes(): images for images in Truth(ids, folders).categories.values()}
    return sorted((images for images in held.values() if len(images) >= SMALLEST), key=len, reverse=True)[:MOST]


def of_looks(space: Space) -> list[Ids]:
    """For pictures that nobody has sorted: clusters of the embedding, and families of those clusters."""
    if not len(space.ids):
        return []
    clustering = cluster_library(EMBEDDING, space, StoredInMemory())
    heads = pam(clustering.apart, len(clustering.medoids) // CLUSTERS_IN_A_FAMILY)
    family_of = np.argmin(clustering.apart[:, heads], axis=1)
    return of_folders(clustering.ids, [f"{family_of[label]}/{label}" for label in clustering.labels])
