"""Vectors on disk, as the database stores them, read without the process growing to the size of the file."""

import mmap
import os
import sys
import weakref
from pathlib import Path

import numpy as np

from search.space import Ids, Vectors

KEPT_BYTES = 256 * 2**20  # a file up to this size may stay mapped
AROUND_BYTES = 2 * 2**20
SPARSE = 5  # rows that lie this far apart on average are read one by one


class Rows:
    """The first `count` rows of a file that is only ever appended to."""

    def __init__(self, file: Path, count: int, width: int, stored_type: str) -> None:
        self.file, self.count, self.width = file, count, width
        self.row_bytes = width * np.dtype(stored_type).itemsize
        self._descriptor = os.open(file, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._map = mmap.mmap(self._descriptor, count * self.row_bytes, access=mmap.ACCESS_READ)
        self._stored = np.frombuffer(self._map, stored_type).reshape(count, width)

    def read(self, rows: Ids) -> Vectors:
        if sys.platform != "linux" or len(self._map) <= KEPT_BYTES or not len(rows):
            return _widened(self._stored.take(rows, axis=0))
        # Linux maps up to 2 MB around each row that is touched, which only pays if its neighbours are wanted too.
        start, end = int(rows.min()) * self.row_bytes, (int(rows.max()) + 1) * self.row_bytes
        if end - start > SPARSE * len(rows) * self.row_bytes:
            descriptor, size = self._descriptor, self.row_bytes
            read = bytearray().join([os.pread(descriptor, size, place) for place in (rows * size).tolist()])
            return _widened(np.frombuffer(read, self._stored.dtype).reshape(len(rows), self.width))
        found = self._stored.take(rows, axis=0)
        start -= start % AROUND_BYTES
        self._map.madvise(mmap.MADV_DONTNEED, start, end - start + AROUND_BYTES)  # they stay in the system's cache
        return _widened(found)


def _widened(stored: np.ndarray) -> Vectors:
    """Moves the bits of finite half-precision numbers, which is several times as fast as NumPy's or FAISS's cast."""
    if stored.dtype == np.float32:
        return stored
    bits = np.left_shift(stored.view(np.int16), 13, dtype=np.int32)
    bits &= ~0x7000_0000  # copies of the sign
    vectors = bits.view(np.float32)
    vectors *= np.float32(2.0 ** (127 - 15))  # the exponents' biases
    return vectors
