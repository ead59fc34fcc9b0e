import numpy as np

from search.snapshot.rows import Rows


def test_every_finite_half_precision_number_is_read_exactly(tmp_path):
    halves = np.arange(2**16, dtype=np.uint16).view("<f2")
    halves = halves[np.isfinite(halves)].reshape(-1, 64)
    halves.tofile(tmp_path / "rows")
    read = Rows(tmp_path / "rows", len(halves), 64, "<f2").read(np.arange(len(halves)))
    assert read.dtype == np.float32
    assert np.array_equal(read, halves.astype(np.float32))
