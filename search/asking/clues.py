"""The parts of a question, each of which judges images on one common scale.

A margin of 0 is the edge of a likely match. An unrelated image lies near -1 and a very good match near 1.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from PIL.Image import Image

from search.looks import layout, outline
from search.looks.palette import Palette
from search.space import NO_IDS, Ids, Space, Vectors, chunks, unit

UNKNOWN = -1.0  # the margin of an image that is not yet indexed


class Clue(Protocol):
    def candidates(self, count: int) -> Ids:
        """Images worth judging, among which are about its best `count`. Some may come twice."""

    def margins(self, ids: Ids) -> Vectors: ...


def where_held(space: Space, ids: Ids, judge: Callable[[Ids], Vectors], otherwise: float = UNKNOWN) -> Vectors:
    margins = np.full(len(ids), otherwise, np.float32)
    for held in chunks(np.flatnonzero(space.holds(ids))):
        margins[held] = judge(ids[held])
    return margins


def nearest(space: Space, queries: Vectors, count: int) -> Ids:
    """The queries take turns, until there are `count` different images."""
    if not len(space.ids):
        return NO_IDS
    found = space.nearest(queries, count).T.ravel()
    return found[np.sort(np.unique(found, return_index=True)[1])][:count]


class Meaning:
    """Words, as the model reads them. Its cosines have a fixed scale, which is how it can say that nothing fits."""

    PRESENT = 0.09  # what the best image must reach
    LOWEST = 0.075  # what the others must reach then
    BEHIND = 0.045  # and how far behind the best they may be
    UNIT = 0.05

    def __init__(self, text: Vectors, space: Space, library: Space) -> None:
        self._text, self._space, self._library = text, space, library

    @cached_property
    def _edge(self) -> float:
        """Placed by the whole library, so that a filter does not make its leftovers likely. One scan."""
        text, library = self._text, self._library
        top = float(where_held(library, nearest(library, text[None], 1), self._cosines_in(library)).max(initial=0))
        return max(self.LOWEST, top - self.BEHIND) if top >= self.PRESENT else self.PRESENT

    def _cosines_in(self, space: Space) -> Callable[[Ids], Vectors]:
        return lambda ids: space.vectors(ids) @ self._text

    def candidates(self, count: int) -> Ids:
        return nearest(self._space, self._text[None], count)

    def margins(self, ids: Ids) -> Vectors:
        return where_held(self._space, ids, lambda held: (self._cosines_in(self._space)(held) - self._edge) / self.UNIT)


class Likeness:
    """Example pictures, each as the (v, d) vectors of its views, of which the closest counts."""

    LOWEST = 0.3  # centred cosine
    OF_NEIGHBOUR, NEIGHBOUR = 0.55, 5  # where close look-alikes abound, the edge rises to this share of the fifth's
    UNIT = 0.4

    def __init__(self, examples: Sequence[Vectors], space: Space, library: Space) -> None:
        self._examples, self._space = [unit(views - space.mean) for views in examples], space
        self._library = library

    @cached_property
    def _edge(self) -> float:
        closest = np.sort(self._cosines(self._library, nearest(self._library, self._queries, self.NEIGHBOUR + 1)))
        return max(self.LOWEST, self.OF_NEIGHBOUR * float(closest[0]))

    @property
    def _queries(self) -> Vectors:
        views = np.concatenate(self._examples)
        return np.concatenate([views.mean(axis=0, keepdims=True), views[:: len(views) // 24 + 1]])

    def _cosines(self, space: Space, ids: Ids) -> Vectors:
        """Halfway between being like all the examples and being like one."""
        centred = space.centred(ids)
        each = np.array([(centred @ views.T).max(axis=1) for views in self._examples])
        return (each.mean(axis=0) + each.max(axis=0)) / 2

    def cosines(self, ids: Ids) -> Vectors:
        return where_held(self._space, ids, lambda held: self._cosines(self._space, held), 0)

    def candidates(self, count: int) -> Ids:
        return nearest(self._space, self._queries, count)

    def margins(self, ids: Ids) -> Vectors:
        return where_held(self._space, ids, lambda held: (self.cosines(held) - self._edge) / self.UNIT)


class Unlikeness:
    """Negative examples, (v, d). They cost an image something once it is nearly as like them as like what is wanted."""

    ALLOWANCE = 0.15
    COST = 8

    def __init__(self, views: Vectors, wanted: Likeness | None, space: Space) -> None:
        self._views, self._wanted, self._space = unit(views - space.mean), wanted, space

    def costs(self, ids: Ids) -> Vectors:
        cosines = where_held(self._space, ids, lambda held: (self._space.centred(held) @ self._views.T).max(axis=1), 0)
        wanted = self._wanted.cosines(ids) if self._wanted else 0
        return self.COST * np.maximum(cosines - np.maximum(wanted - self.ALLOWANCE, Likeness.LOWEST), 0)


class Painting:
    EDGE, UNIT = 0.2, 0.1  # root-mean-square distances between colours

    def __init__(self, views: Sequence[Image], layouts: Space) -> None:
        self._probes, self._space = [layout.probes(view.convert("RGBA")) for view in views], layouts

    def candidates(self, count: int) -> Ids:
        return nearest(self._space, np.array([queries[0] for queries, _ in self._probes]), count)

    def margins(self, ids: Ids) -> Vectors:
        def judge(held: Ids) -> Vectors:
            described = self._space.vectors(held)
            closest = np.max([(described @ queries.T + offsets).max(axis=1) for queries, offsets in self._probes], 0)
            return (self.EDGE - np.sqrt(np.maximum(-closest, 0))) / self.UNIT

        return where_held(self._space, ids, judge)


class Colours:
    EDGE, UNIT = 0.6, 0.35

    def __init__(self, palette: Palette, palettes: Space) -> None:
        self._palette, self._space = palette, palettes

    def candidates(self, count: int) -> Ids:
        return nearest(self._space, self._palette.probe[None], count)

    def margins(self, ids: Ids) -> Vectors:
        scores = where_held(self._space, ids, lambda held: self._palette.scores(self._space.vectors(held)), 0)
        return (scores - self.EDGE) / self.UNIT


class Sketch:
    """A line drawing, by where its lines run and by what the model takes it to show."""

    EDGE, UNIT = 0.6, 0.4
    SUBJECT_WEIGHT = 2

    def __init__(self, views: Sequence[Image], outlines: Space, subject: Vectors, space: Space) -> None:
        """`subject` is its vector less that of a scribble, which takes off that it is a drawing."""
        self._views, self._outlines = np.array([outline.describe(view) for view in views]), outlines
        self._subject, self._space = unit(subject), space

    def candidates(self, count: int) -> Ids:
        by_subject = nearest(self._space, self._subject[None], count)
        return np.concatenate([nearest(self._outlines, self._views, count), by_subject])

    def margins(self, ids: Ids) -> Vectors:
        outlines, space = self._outlines, self._space
        lines = where_held(outlines, ids, lambda held: (outlines.vectors(held) @ self._views.T).max(axis=1), 0)
        subject = where_held(space, ids, lambda held: (space.vectors(held) - space.mean) @ self._subject, 0)
        return np.asarray((lines + self.SUBJECT_WEIGHT * subject - self.EDGE) / self.UNIT, np.float32)
