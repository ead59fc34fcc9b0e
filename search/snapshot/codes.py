"""Proposes the images that may be near a query, from one bit for each dimension.

The vectors are divided into lists by k-means, and what sets each apart from its list's centre is kept as 4-bit
product codes: FAISS's `IVF,PQx4fsr`. A search reads only the lists whose centres best answer the query.
"""

from functools import cached_property
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from search.space import Ids, Mask, Vectors, looked_up

DIMENSIONS_PER_CODE = 4
TRAINING_PER_LIST = 60
# A search reads lists until they hold this share of the images that it may show, and this many at least.
READ_SHARE, READ_LEAST = 0.25, 50_000
COUNTED_PER_LIST = 64  # to judge how many of a list's images a search may show


def list_count(images: int) -> int:
    return max(1, round(images**0.5 / 2))


class Codes:
    """By image id. An image that was added twice may be proposed for either vector."""

    def __init__(self, index: Any) -> None:
        self._index = index
        self._lists = faiss.downcast_index(index.quantizer)

    @classmethod
    def trained(cls, sample: Vectors, lists: int) -> "Codes":
        """Empty, for vectors like those of `sample`."""
        width = sample.shape[1]
        parts = width // np.gcd(width, DIMENSIONS_PER_CODE)
        index: Any = faiss.index_factory(width, f"IVF{lists},PQ{parts}x4fsr", faiss.METRIC_INNER_PRODUCT)
        index.cp.spherical, index.pq.cp.niter, index.pq.cp.max_points_per_centroid = False, 12, 128
        index.cp.min_points_per_centroid = index.pq.cp.min_points_per_centroid = 1
        codes = cls(index)
        codes._lists.metric_type = faiss.METRIC_L2
        index.train(sample)
        return codes

    @classmethod
    def unpacked(cls, packed: NDArray[np.uint8]) -> "Codes":
        return cls(faiss.deserialize_index(packed))

    def packed(self) -> NDArray[np.uint8]:
        return faiss.serialize_index(self._index)

    def add(self, vectors: Vectors, ids: Ids) -> None:
        """Not while it is being searched. A vector goes to the closest centre, which leaves the least to encode."""
        self._lists.metric_type = faiss.METRIC_L2
        self._index.add_with_ids(vectors, ids)
        self._lists.metric_type = faiss.METRIC_INNER_PRODUCT

    def proposals(self, queries: Vectors, count: int, shown: Mask) -> Ids:
        """About the best `count` of the `shown` images for each of (q, d) queries, together and in no order."""
        faiss.omp_set_num_threads(1)  # for this thread: waking others costs more than the search
        bitmap = np.packbits(shown, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = faiss.SearchParametersIVF()
        parameters.sel, parameters.nprobe = selector, self._lists_to_read(queries, count, shown)
        found = self._index.search(queries, count, params=parameters)[1]
        return found[found >= 0]

    def _lists_to_read(self, queries: Vectors, count: int, shown: Mask) -> int:
        """A filter may leave nothing in the closest lists, so only the images that it shows are counted."""
        centres, counted, sizes = self._survey
        held = sizes * looked_up(shown, counted).mean(axis=1)
        reached = np.cumsum(held[np.argsort(-(queries @ centres.T), axis=1)], axis=1).min(axis=0)
        # The last is left out of the comparison, since FAISS answers wrongly if asked for more lists than it has.
        return int(np.searchsorted(reached[:-1], max(READ_SHARE * reached[-1], READ_LEAST, 4 * count))) + 1

    @cached_property
    def _survey(self) -> tuple[Vectors, Ids, Ids]:
        """For each list: its centre, an even sample of its images, and its size."""
        lists, count = self._index.invlists, self._index.nlist
        sizes = np.array([lists.list_size(number) for number in range(count)])
        counted = np.full((count, COUNTED_PER_LIST), -1)
        for number in np.flatnonzero(sizes).tolist():
            members = faiss.rev_swig_ptr(lists.get_ids(number), int(sizes[number]))
            counted[number] = members[np.arange(COUNTED_PER_LIST) * len(members) // COUNTED_PER_LIST]
        return self._lists.reconstruct_n(0, count), counted, sizes
