"""Vectors on disk, as the database stores them, read without the process growing to the size of the file."""

import mmap
import sys
from pathlib import Path

import numpy as np

from search.space import Ids, Vectors

KEPT_BYTES = 256 * 2**20  # a file up to this size may stay mapped
WINDOW_BYTES = 64 * 2**20


class Rows:
    """The first `count` rows of a file that is only ever appended to."""

    def __init__(self, file: Path, count: int, width: int, stored_type: str) -> None:
        self.file, self.count, self.width = file, count, width
        self.row_bytes = width * np.dtype(stored_type).itemsize
        with file.open("rb") as opened:
            self._map = mmap.mmap(opened.fileno(), count * self.row_bytes, access=mmap.ACCESS_READ)
        self._stored = np.frombuffer(self._map, stored_type).reshape(count, width)

    def read(self, rows: Ids) -> Vectors:
        if sys.platform != "linux" or len(self._map) <= KEPT_BYTES:
            return _widened(self._stored.take(rows, axis=0))
        # Linux maps up to 2 MB around each row that is touched. Letting go of them leaves them in its own cache.
        found, windows = np.empty((len(rows), self.width), self._stored.dtype), rows * self.row_bytes // WINDOW_BYTES
        for window in np.unique(windows).tolist():
            inside = np.flatnonzero(windows == window)
            found[inside] = self._stored.take(rows[inside], axis=0)
            self._map.madvise(mmap.MADV_DONTNEED, window * WINDOW_BYTES, WINDOW_BYTES)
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
