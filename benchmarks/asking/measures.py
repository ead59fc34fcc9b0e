"""Each measure runs the product's own mathematics on arrays, without a database."""

import io
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from PIL import Image

from benchmarks.asking import queries
from benchmarks.asking.queries import Random
from benchmarks.consensus.collection import Collection
from cbvir.library.reading import as_jpeg
from search.asking import clues
from search.copies import matching, pixels
from search.looks import layout
from search.model.store import open_encoder
from search.regions import codes, windows
from search.space import ExactSpace, Vectors

Figures = dict[str, Any]

CROPS, OBJECTS, PAINTINGS, COPIED = 200, 60, 500, 300


@dataclass(frozen=True)
class Library:
    collection: Collection

    @cached_property
    def pictures(self) -> list[Image.Image]:
        folder = self.collection.folder / "images"
        return [
            Image.open(io.BytesIO((folder / row["image"]).read_bytes())).convert("RGB") for row in self.collection.truth
        ]

    @cached_property
    def regions(self) -> codes.Codes:
        cached = self.collection.cache and self.collection.cache / f"{self.collection.name}-regions.npy"
        if cached and cached.exists():
            return np.load(cached)
        found = np.concatenate([codes.of_pictures(open_encoder(), [picture]) for picture in self.pictures])
        if cached:
            cached.parent.mkdir(parents=True, exist_ok=True)
            np.save(cached, found)
        return found

    def drawn(self, count: int, rng: Random) -> list[int]:
        return rng.choice(len(self.pictures), min(count, len(self.pictures)), replace=False).tolist()


def _place(scores: Vectors, wanted: int) -> int:
    """From 1. A tie counts against it."""
    return int((scores >= scores[wanted]).sum())


def _share(held: Any) -> float:
    return round(float(np.mean(held)), 3)


def _whole(thing: Image.Image, space: ExactSpace) -> Vectors:
    return clues.Likeness([open_encoder().pictures([thing])], space, space).margins(space.ids)


def _by_regions(thing: Image.Image, regions: codes.Codes) -> tuple[Vectors, Any]:
    differing, places = codes.closest(regions, codes.of_thing(open_encoder(), thing)[None])
    strengths = codes.strengths(differing)
    return strengths.max(axis=1), windows.BOXES[places[np.arange(len(places)), strengths.argmax(axis=1)]]


def crops(library: Library, rng: Random) -> Figures:
    """How often a quarter of a picture finds that picture among the first five."""
    places = []
    for source in library.drawn(CROPS, rng):
        crop = queries.quarter(library.pictures[source], rng)
        ways = _by_regions(crop, library.regions)[0], _whole(crop, library.collection.embeddings)
        places.append([_place(scores, source) for scores in ways])
    with_index, without = np.transpose(places)
    return {"queries": len(places), "with_index": _share(with_index <= 5), "without": _share(without <= 5)}


def objects(library: Library, rng: Random) -> Figures:
    """How often a picture of another concept, with the object pasted in, is among the first 10 and the first 100.

    The object's own picture is left out. The others of its concept stay, and rightly take many of those places.
    """
    concepts, places, outlined = np.array([row["concept"] for row in library.collection.truth]), [], []
    for source in library.drawn(OBJECTS, rng):
        thing, others = queries.middle(library.pictures[source]), np.arange(len(concepts)) != source
        host = library.pictures[rng.choice(np.flatnonzero(concepts != concepts[source]))]
        scene, centre = queries.pasted(thing, host, rng)
        regions = np.concatenate([library.regions[others], codes.of_pictures(open_encoder(), [scene])])
        vectors = np.concatenate([library.collection.embeddings.matrix[others], open_encoder().pictures([scene])])
        strengths, boxes = _by_regions(thing, regions)
        places.append([_place(strengths, -1), _place(_whole(thing, ExactSpace.of(vectors)), -1)])
        outlined.append(
            (boxes[-1, :2] <= centre).all() and (centre <= boxes[-1, 2:]).all() and boxes[-1, 2] - boxes[-1, 0] < 1
        )
    with_index, without = np.transpose(places)
    tops = {f"top_{n}": {"with_index": _share(with_index <= n), "without": _share(without <= n)} for n in (10, 100)}
    return {"queries": len(places), **tops, "outlined": _share(outlined)}


def paintings(library: Library, rng: Random) -> Figures:
    """How often a coarse, shifted painting finds its picture among the first ten."""
    layouts, places = ExactSpace.of(np.array([layout.describe(picture) for picture in library.pictures])), []
    for source in library.drawn(PAINTINGS, rng):
        painting = clues.Painting([queries.painting(library.pictures[source], rng)], layouts)
        places.append(_place(painting.margins(layouts.ids), source))
    return {"queries": len(places), "top_10": _share(np.array(places) <= 10)}


def copies(library: Library, rng: Random) -> Figures:
    """One or two copies of some pictures are added. Precision and recall are over the pairs that share a stack."""
    sources = [source for source in library.drawn(COPIED, rng) for _ in range(rng.integers(1, 3))]
    files = [*library.pictures, *(queries.copy(library.pictures[source], rng) for source in sources)]
    pictures, origin = [_as_thumbnail(picture) for picture in files], [*range(len(library.pictures)), *sources]
    layouts = ExactSpace.of(np.array([layout.describe(picture) for picture in pictures]))
    candidates = {
        frozenset((one, other)) for one, near in matching.same_layouts(layouts.ids, layouts) for other in near
    }
    found = _pairs([(one, other) for one, other in candidates if pixels.are_copies(pictures[one], pictures[other])])
    true = _pairs([(file, source) for file, source in enumerate(origin) if file != source])
    right = len(found & true)
    return {"pairs": len(true), "precision": round(right / len(found), 3), "recall": round(right / len(true), 3)}


def _as_thumbnail(picture: Image.Image) -> Image.Image:
    return Image.open(io.BytesIO(as_jpeg(picture))).convert("RGB")


def _pairs(links: list[tuple[int, int]]) -> set[tuple[int, int]]:
    return {pair for stack in nx.connected_components(nx.Graph(links)) for pair in combinations(sorted(stack), 2)}


def absent(library: Library, rng: Random) -> Figures:
    """Which subjects that it does not hold have likely matches, and how good those of its own concepts are."""
    space = library.collection.embeddings

    def likely(text: str) -> Any:
        return space.ids[clues.Meaning(open_encoder().text(text), space, space).margins(space.ids) >= 0]

    subjects = Path(__file__).with_name("absent.txt").read_text(encoding="utf-8").splitlines()
    mistaken = {subject: count for subject in subjects if (count := len(likely(subject)))}
    own = {}
    for concept, members in library.collection.concepts.items():
        found = likely(concept.rpartition("/")[2])
        own[concept] = {"likely": len(found), "right": int(np.isin(found, members).sum()), "of": len(members)}
    return {"subjects": len(subjects), "no_likely_match": len(subjects) - len(mistaken), "others": mistaken, "own": own}
