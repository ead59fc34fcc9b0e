"""A folder of images/ and truth.csv, with its vectors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.truth import Concepts, concepts_of, read_rows
from search.descriptors import describe
from search.descriptors.combined import PAPER_FOUR, paper_vectors
from search.space import ExactSpace, Vectors


@dataclass(frozen=True)
class Collection:
    folder: Path
    cache: Path | None = None  # holds NAME.npy and NAME-descriptors.npy, in the order of truth.csv

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @cached_property
    def truth(self) -> list[dict[str, str]]:
        return read_rows(self.folder / "truth.csv")

    @cached_property
    def concepts(self) -> Concepts:
        return concepts_of([row["concept"] for row in self.truth])

    @cached_property
    def embeddings(self) -> ExactSpace:
        return self._space(f"{self.name}.npy", self._embed)

    @cached_property
    def descriptors(self) -> ExactSpace:
        return self._space(f"{self.name}-descriptors.npy", self._describe)

    def _space(self, name: str, compute: Callable[[], Vectors]) -> ExactSpace:
        if self.cache is None:
            return ExactSpace.of(compute())
        if not (path := self.cache / name).exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            np.save(path, compute())
        if len(vectors := np.load(path)) != len(self.truth):
            raise SystemExit(f"{path} has {len(vectors)} rows for {len(self.truth)} images. Delete it and run again.")
        return ExactSpace.of(vectors)

    def _pictures(self) -> Iterator[Image.Image]:
        for row in self.truth:
            with Image.open(self.folder / "images" / row["image"]) as picture:
                yield picture.convert("RGB")

    def _embed(self) -> Vectors:
        from search.model.store import open_encoder

        encoder = open_encoder()
        return np.concatenate([encoder.pictures([picture]) for picture in self._pictures()])

    def _describe(self) -> Vectors:
        described = [describe(picture, PAPER_FOUR) for picture in self._pictures()]
        return paper_vectors({name: np.array([each[name] for each in described]) for name in PAPER_FOUR})
