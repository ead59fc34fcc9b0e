"""A collection as the learners see it."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from benchmarks.consensus.collection import Collection
from feedback.learners.base import Context
from feedback.learners.memory import context_in_memory
from search.descriptors import DESCRIPTORS
from search.space import Vectors


def context_of(collection: Collection, descriptors: Iterable[str]) -> Context:
    return context_in_memory(collection.embeddings.matrix, {name: _matrix(collection, name) for name in descriptors})


def _matrix(collection: Collection, name: str) -> Vectors:
    descriptor, rows = DESCRIPTORS[name], []
    kept = collection.cache and collection.cache / f"{collection.name}-{name}-{descriptor.version}.npy"
    if kept and kept.exists():
        return np.asarray(np.load(kept), np.float32)
    for row in collection.truth:
        with Image.open(collection.folder / "images" / row["image"]) as picture:
            rows.append(descriptor.compute(picture.convert("RGB")))
    if kept:
        np.save(kept, rows)
    return np.array(rows)
