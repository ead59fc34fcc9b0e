"""What rclip does, given our model: a full Pillow decode on all cores, and onnxruntime in float32.

It makes no thumbnail and has no database. Run as `python -m benchmarks.indexing.baseline GRAPH FOLDER VECTORS`.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from search.model import runtime
from search.space import Vectors, unit


def vectors_of(files: list[Path], graph: Path) -> Vectors:
    """A picture to each core is onnxruntime's fastest way."""
    session = runtime.open_session(graph, runtime.CPU, threads=1)

    def embed(file: Path) -> Vectors:
        square = Image.open(file).convert("RGB").resize(session.get_inputs()[0].shape[2:], Image.Resampling.BILINEAR)
        pixels = np.asarray(square, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1
        return session.run(None, {"input": np.ascontiguousarray(pixels)})[0].ravel()

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return unit(np.stack(list(threads.map(embed, files))))


if __name__ == "__main__":
    graph, folder, vectors = map(Path, sys.argv[1:])
    np.save(vectors, vectors_of(sorted(folder.iterdir()), graph))
