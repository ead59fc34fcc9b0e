"""Descriptors made comparable over a library, and joined."""

from collections.abc import Mapping

import numpy as np

from search.space import Vectors, unit

PAPER_FOUR = ("colour-histogram", "colour-coherence", "edge-histogram", "edge-coherence")


def standardised(matrix: Vectors) -> Vectors:
    """Each column of (n, d) at mean 0 and deviation 1. A constant column becomes 0."""
    if not len(matrix):
        return matrix
    centred = matrix - matrix.mean(axis=0, dtype=np.float64)
    return np.asarray(centred / np.maximum(centred.std(axis=0), 1e-9), np.float32)


def paper_vectors(matrices: Mapping[str, Vectors]) -> Vectors:
    """The semantic-structure paper's four histograms, each (n, d), as (n, sum of d) unit rows.

    Square roots keep a few full bins from deciding everything. Each histogram is then centred on the library and
    scaled to the same total variance, so that the four count equally.
    """
    blocks = []
    for name in PAPER_FOUR:
        roots = np.sqrt(matrices[name], dtype=np.float64)
        count = max(len(roots), 1)
        centred = roots - roots.sum(axis=0) / count
        blocks.append(centred / max(np.sqrt((centred**2).sum() / count), 1e-6))
    return unit(np.hstack(blocks).astype(np.float32))
