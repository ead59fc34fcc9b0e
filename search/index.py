"""Each process's copy of a recipe's vectors, which catches up from the database by revision."""

import functools
import threading
from itertools import islice

import numpy as np

from cbvir import revisions
from cbvir.library.models import LIBRARY_REVISION, Image
from cbvir.library.scope import Scope
from search import recipes
from search.models import Recipe
from search.space import NO_IDS, ExactSpace, Ids, Vectors

CHUNK = 5000


class Index:
    def __init__(self, recipe: Recipe) -> None:
        self.identity = (recipe.pk, recipe.created)
        self._lock = threading.Lock()
        self._revision = 0
        self._ids, self._present = NO_IDS, np.empty(0, bool)
        self._matrix: Vectors = np.empty((0, 0), np.float32)  # with spare rows past `len(self._ids)`
        self._row_of = NO_IDS  # by image id; -1 for none
        self._space = ExactSpace.of(self._matrix)

    def space(self, recipe: Recipe) -> ExactSpace:
        """Every present image that has a vector. The same object until the library changes."""
        with self._lock:
            revision = revisions.current(LIBRARY_REVISION)
            if revision != self._revision:
                self._read_vectors(recipe)
                self._read_states()
                stored = Recipe.objects.filter(pk=recipe.pk).values_list("mean", flat=True).first()
                mean = np.frombuffer(stored, "<f4") if stored else np.zeros(self._matrix.shape[1], np.float32)
                self._space = ExactSpace(self._ids, self._matrix[: len(self._ids)], mean, self._present.copy())
                self._revision = revision
            return self._space

    def _read_vectors(self, recipe: Recipe) -> None:
        changed = recipe.vectors.filter(revision__gt=self._revision)
        expected = len(self._ids) + changed.count()
        rows = changed.values_list("image", "image__state", "data").iterator(CHUNK)
        while chunk := list(islice(rows, CHUNK)):
            ids, states, data = zip(*chunk, strict=True)
            vectors = recipe.unpack(list(data))
            positions = self._place(np.array(ids))
            self._reserve(max(expected, len(self._ids)), vectors.shape[1])
            self._matrix[positions] = vectors
            self._present[positions] = [state == Image.State.PRESENT for state in states]

    def _read_states(self) -> None:
        if not self._revision:
            return  # they came with the vectors
        changed = Image.objects.filter(revision__gt=self._revision, pk__lt=len(self._row_of))
        for image, state in changed.values_list("pk", "state").iterator(CHUNK):
            if self._row_of[image] >= 0:
                self._present[self._row_of[image]] = state == Image.State.PRESENT

    def _place(self, ids: Ids) -> Ids:
        self._row_of = np.pad(self._row_of, (0, max(0, ids.max() + 1 - len(self._row_of))), constant_values=-1)
        new = ids[self._row_of[ids] < 0]
        self._row_of[new] = len(self._ids) + np.arange(len(new))
        self._ids, self._present = np.concatenate([self._ids, new]), np.pad(self._present, (0, len(new)))
        return self._row_of[ids]

    def _reserve(self, rows: int, width: int) -> None:
        if rows > len(self._matrix):
            larger = np.empty((rows + rows // 4, width), np.float32)
            larger[: len(self._matrix)] = self._matrix.reshape(len(self._matrix), width)
            self._matrix = larger


_indexes: dict[str, Index] = {}
_indexes_lock = threading.Lock()


def space_of(recipe: Recipe, scope: Scope) -> ExactSpace:
    slot = recipe.kind if recipe.kind == Recipe.Kind.MODEL else recipe.name
    with _indexes_lock:
        if slot not in _indexes or _indexes[slot].identity != (recipe.pk, recipe.created):
            _indexes[slot] = Index(recipe)
        index = _indexes[slot]
    space = index.space(recipe)
    if not scope.filters:
        return space
    return space.within(ids_of(scope))


def ids_of(scope: Scope) -> Ids:
    return np.fromiter(scope.images().values_list("pk", flat=True), np.int64)


def embeddings(scope: Scope) -> ExactSpace:
    return space_of(recipes.active_model(), scope)


def coverage() -> tuple[int, int]:
    """How many images are indexed, and how many there are."""
    return _coverage(embeddings(Scope()))


@functools.lru_cache(maxsize=1)
def _coverage(whole: ExactSpace) -> tuple[int, int]:
    return len(whole.ids), Scope().images().count()


def is_filling() -> bool:
    """Whether the model in use still has images to get to, paused ones aside."""
    return recipes.active_model().vectors.filter(pending=True).exclude(image__pace=Image.Pace.PAUSED).exists()
