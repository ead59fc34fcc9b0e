"""Opens ONNX graphs so that they give the same numbers on every processor."""

import functools
import os
from pathlib import Path

import numpy as np

# onnxruntime reports to its makers unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from search.model.graph import Graph, Tower


def open_session(graph: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if eight_bit_products_overflow():
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


@functools.cache
def eight_bit_products_overflow() -> bool:
    """x86 processors without VNNI clip signed 8-bit sums. The exact kernel is half as fast, so only they get it."""
    width = 64
    graph = Graph(lambda _: np.empty(0, np.float32), Tower())
    graph.quantise = True
    product = graph.bulk_linear("input", np.ones((width, width), np.float32), np.zeros(width, np.float32))
    session = onnxruntime.InferenceSession(graph.finish([width, width], product).SerializeToString())
    return not np.allclose(session.run(None, {"input": np.ones((width, width), np.float32)})[0], width, rtol=0.01)
