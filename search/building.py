"""The ingest stages that turn thumbnails into vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from PIL import Image as Pillow

from cbvir import leases, priority, revisions
from cbvir.errors import Unavailable
from cbvir.library import thumbnails
from cbvir.library.models import LIBRARY_REVISION, Image
from search import recipes
from search.models import Recipe, Regions, Vector
from search.space import Vectors, centring_mean

if TYPE_CHECKING:
    from search.model.encoder import Encoder

Compute = Callable[[Sequence[Pillow.Image]], Vectors]

RETRY_AFTER = timedelta(minutes=1)
MEAN_SAMPLE = 20_000


@dataclass(frozen=True)
class VectorStage:
    title: str
    kind: Recipe.Kind
    batch: int
    computer: Callable[[Recipe], Compute]

    def pending(self) -> int:
        return _waiting().filter(recipe__in=list(Recipe.objects.filter(kind=self.kind))).count()

    def step(self) -> int:
        """A model that cannot be had does not hold up the one that is to replace it."""
        refusal = None
        for recipe in Recipe.objects.filter(kind=self.kind).order_by("-is_active", "pk"):
            try:
                if done := self._step(recipe):
                    return done
            except Unavailable as error:
                refusal = error
        if refusal:
            raise refusal
        return 0

    def notice(self) -> str:
        for recipe in Recipe.objects.filter(kind=self.kind, pk__in=_waiting().values("recipe")):
            if recipe.problem:
                return recipe.problem
            if self.kind == Recipe.Kind.MODEL and not recipe.vectors.filter(revision__gt=0).exists():
                return gettext("Getting the model ready. The first time, it is downloaded. You can browse meanwhile.")
        return ""

    def _step(self, recipe: Recipe) -> int:
        waiting = _waiting().filter(recipe=recipe).select_related("image").order_by("pk")
        if not waiting.exists():
            return 0
        compute = self.computer(recipe)
        urgent = waiting.filter(image__in=Image.objects.filter(pace=Image.Pace.FIRST))
        for rows in (urgent, waiting):
            with leases.claimed(rows, self.batch) as batch:
                if batch:
                    _fill(recipe, batch, compute)
                    return len(batch)
        return 0


def _waiting() -> QuerySet[Vector]:
    return Vector.objects.filter(pending=True).exclude(image__pace=Image.Pace.PAUSED)


def _fill(recipe: Recipe, batch: list[Vector], compute: Compute) -> None:
    pictures = {row: picture for row in batch if (picture := thumbnail_of(row))}
    vectors = priority.giving_way(compute, list(pictures.values())) if pictures else np.empty(0, np.float32)
    with transaction.atomic():
        revision = revisions.advance(LIBRARY_REVISION)
        for row, vector in zip(pictures, vectors, strict=True):
            # A picture that changed meanwhile was queued again, which cleared the lease.
            claimed = Vector.objects.filter(pk=row.pk, lease=row.lease)
            claimed.update(data=recipe.pack(vector), pending=False, lease=None, revision=revision)
        if recipe.kind == Recipe.Kind.MODEL:
            models = Recipe.objects.filter(pk=recipe.pk)
            models.update(written_since_mean=F("written_since_mean") + len(pictures))
            for fresh in models:
                _keep_mean_current(fresh)
            recipes.switch_if_ready()


def thumbnail_of(row: Vector | Regions) -> Pillow.Image | None:
    try:
        return thumbnails.open_picture(row.image.picture)
    except OSError:
        thumbnails.discard(row.image)
        type(row).objects.filter(pk=row.pk, lease=row.lease).update(pending=False, lease=None)
        return None


def _keep_mean_current(recipe: Recipe) -> None:
    """Taken again at each doubling, and when a sizeable ingest ends, so that in between it stands still."""
    change = recipe.written_since_mean / max(recipe.mean_of, 1)
    if change < (1 if _waiting().filter(recipe=recipe).exists() else 0.05):
        return
    rows = list(recipe.vectors.filter(revision__gt=0).values_list("pk", flat=True))
    sample = Vector.objects.filter(pk__in=rows[:: len(rows) // MEAN_SAMPLE + 1]).values_list("data", flat=True)
    if data := [bytes(row) for row in sample if row]:
        recipe.mean = centring_mean(recipe.unpack(data).sum(axis=0), len(data)).astype("<f4").tobytes()
        recipe.mean_of, recipe.written_since_mean = len(rows), 0
        recipe.save(update_fields=["mean", "mean_of", "written_since_mean"])


def fetch_encoder(recipe: Recipe, *, for_pictures: bool = False) -> "Encoder":
    """Downloads the model if need be, and keeps the reason for pages to show if that fails."""
    stored = Recipe.objects.filter(pk=recipe.pk)
    try:
        encoder = recipes.encoder_of(recipe, download=True)
        if for_pictures:
            encoder.open_for_pictures()
    except Unavailable as refusal:
        stored.update(problem=str(refusal), retry_at=timezone.now() + RETRY_AFTER)
        raise
    if recipe.problem:
        stored.update(problem="", retry_at=None)
    return encoder


def _describer(recipe: Recipe) -> Compute:
    from search.descriptors import DESCRIPTORS

    return lambda pictures: np.stack([DESCRIPTORS[recipe.name].compute(picture) for picture in pictures])


def _embedder(recipe: Recipe) -> Compute:
    return fetch_encoder(recipe, for_pictures=True).pictures


EMBEDDING = VectorStage(gettext_noop("Indexing"), Recipe.Kind.MODEL, 16, _embedder)
DESCRIBING = VectorStage(gettext_noop("Computing descriptors"), Recipe.Kind.DESCRIPTOR, 200, _describer)
