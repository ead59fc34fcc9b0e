"""Each process's view of a recipe's vectors, which catches up from the database by revision.

A small library is held in memory and scanned. A large one is a snapshot on disk, and in memory what came since.
"""

import logging
import threading
from typing import TYPE_CHECKING

import numpy as np
from django.db import connection

from cbvir import revisions
from cbvir.errors import Unavailable
from cbvir.library.models import LIBRARY_REVISION, Image
from cbvir.library.scope import Scope
from search import recipes, scopes
from search.models import Recipe
from search.space import NO_IDS, ExactSpace, Ids, Mask, Vectors, lengthened

if TYPE_CHECKING:
    from search.snapshot.store import Snapshot

# Vectors in memory. With the first number a thread renews the snapshot, and with the second the caller waits for it.
FRESH, MOST_FRESH = 8000, 50_000
KEPT_VIEWS = 8

logger = logging.getLogger(__name__)


class Index:
    def __init__(self, recipe: Recipe) -> None:
        self.identity = (recipe.pk, recipe.created)
        self.masks = scopes.Masks()
        self._lock = threading.Lock()
        self._revision: int | None = None
        self._views: dict[int, tuple[Mask, ExactSpace]] = {}  # by the mask's identity
        self._renewal: threading.Thread | None = None
        self._renewed: Snapshot | None = None
        self._start_from(None)

    def space(self, recipe: Recipe, scope: Scope) -> ExactSpace:
        """The images of `scope` that have a vector. Mostly the same object until the library changes."""
        revision = revisions.current(LIBRARY_REVISION)
        mask = self.masks.of(scope, revision)
        with self._lock:
            if self._revision is None or self._revision < revision or self._renewed:
                self._catch_up(recipe, revision)
            self._views[id(mask)] = view = self._views.pop(id(mask), None) or (mask, self._whole.masked(mask))
            if len(self._views) > KEPT_VIEWS:
                del self._views[next(iter(self._views))]
            return view[1]

    def _start_from(self, snapshot: "Snapshot | None") -> None:
        ids = snapshot.ids if snapshot else NO_IDS
        self._snapshot, self._read_up_to, self._due = snapshot, snapshot.revision if snapshot else 0, FRESH
        self._fresh = NO_IDS  # the images of the rows in memory
        self._matrix: Vectors = np.empty((0, snapshot.rows.width if snapshot else 0), np.float32)  # with spare rows
        self._row_of = np.full(ids.max(initial=-1) + 1, -1)
        self._row_of[ids] = np.arange(len(ids))

    def _catch_up(self, recipe: Recipe, revision: int) -> None:
        if renewed := self._renewed:
            self._renewed = None
            self._start_from(renewed)
        backlog = recipe.written_after(self._read_up_to)[:MOST_FRESH].count()
        if backlog >= FRESH:
            from search.snapshot import store  # FAISS would slow every command's start

            if (latest := store.read(recipe)) and latest.revision > self._read_up_to:
                self._start_from(latest)
                backlog = recipe.written_after(self._read_up_to)[:MOST_FRESH].count()
            if len(self._fresh) + backlog >= MOST_FRESH:
                self._start_from(store.renewed(recipe, FRESH))
        for ids, data in recipe.chunks(self._read_up_to, revision) if backlog else ():
            self._append(ids, recipe.unpack(data))
        self._revision, self._read_up_to = revision, max(revision, self._read_up_to)
        self._whole, self._views = self._as_space(recipe), {}
        if len(self._fresh) >= self._due and not (self._renewal and self._renewal.is_alive()):
            self._due = len(self._fresh) + FRESH // 4  # in case it fails
            self._renewal = threading.Thread(target=self._renew, args=[recipe], name="snapshot", daemon=False)
            self._renewal.start()

    def _append(self, ids: Ids, vectors: Vectors) -> None:
        """A vector that was written again gets a new row, so that no space in use changes."""
        start, end = len(self._fresh), len(self._fresh) + len(ids)
        if end > len(self._matrix):
            larger = np.empty((end + end // 2, vectors.shape[1]), np.float32)
            larger[:start] = self._matrix[:start].reshape(start, vectors.shape[1])
            self._matrix = larger
        self._matrix[start:end], self._fresh = vectors, np.concatenate([self._fresh, ids])
        self._row_of = lengthened(self._row_of, ids.max() + 1, -1)
        self._row_of[ids] = np.arange(start, end) + (self._snapshot.rows.count if self._snapshot else 0)

    def _as_space(self, recipe: Recipe) -> ExactSpace:
        stored = Recipe.objects.filter(pk=recipe.pk).values_list("mean", flat=True).first()
        mean = np.frombuffer(stored, "<f4") if stored else np.zeros(self._matrix.shape[1], np.float32)
        parts = self._matrix[: len(self._fresh)], mean, self._row_of, self._row_of >= 0
        if not self._snapshot:
            return ExactSpace(*parts)
        from search.snapshot.space import SnapshotSpace

        return SnapshotSpace(*parts, self._snapshot.rows, self._snapshot.codes, self._fresh)

    def _renew(self, recipe: Recipe) -> None:
        from search.snapshot import store

        try:
            self._renewed = store.renewed(recipe, FRESH // 2)
        except Unavailable as refusal:
            logger.warning("%s", refusal)
        finally:
            connection.close()


_indexes: dict[str, Index] = {}
_indexes_lock = threading.Lock()


def _index_of(recipe: Recipe) -> Index:
    slot = recipe.kind if recipe.kind == Recipe.Kind.MODEL else recipe.name
    with _indexes_lock:
        if slot not in _indexes or _indexes[slot].identity != (recipe.pk, recipe.created):
            _indexes[slot] = Index(recipe)
        return _indexes[slot]


def space_of(recipe: Recipe, scope: Scope) -> ExactSpace:
    return _index_of(recipe).space(recipe, scope)


def embeddings(scope: Scope) -> ExactSpace:
    return space_of(recipes.active_model(), scope)


def ids_of(scope: Scope) -> Ids:
    return scopes.ids_of(scope.images())


def coverage() -> tuple[int, int]:
    """How many images are indexed, and how many there are."""
    recipe = recipes.active_model()
    present = _index_of(recipe).masks.of(Scope(), revisions.current(LIBRARY_REVISION))
    return len(space_of(recipe, Scope()).ids), int(np.count_nonzero(present))


def is_filling() -> bool:
    """Whether the model in use still has images to get to, paused ones aside."""
    return recipes.active_model().vectors.filter(pending=True).exclude(image__pace=Image.Pace.PAUSED).exists()
