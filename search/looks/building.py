"""The ingest stage that gives every image its looks."""

import numpy as np
from django.db import transaction
from django.utils.translation import gettext_noop

from cbvir import revisions
from cbvir.library.models import LIBRARY_REVISION, Image
from search import recipes
from search.building import Compute, VectorStage
from search.copies import queueing
from search.looks import layout, outline, palette
from search.models import Recipe

LAYOUT, PALETTE, OUTLINE = "look:layout", "look:palette", "look:outline"
DESCRIBERS = {LAYOUT: layout.describe, PALETTE: palette.describe, OUTLINE: outline.describe}
VERSION = "1"  # raise it whenever the values change, so that the looks are read and the copies found again


def recipe(name: str) -> Recipe:
    """The first call, and the first for a new version, queues every decoded image."""
    looks = Recipe.objects.filter(kind=Recipe.Kind.LOOK)
    if found := looks.filter(name=name, version=VERSION).first():
        return found
    with transaction.atomic():
        revisions.advance(LIBRARY_REVISION)  # its lock keeps a thumbnail from arriving unseen meanwhile
        if not looks.filter(version=VERSION).exists():
            looks.delete()
            decoded = list(Image.objects.exclude(picture="").exclude(checksum="").values_list("pk", flat=True))
            for each in DESCRIBERS:
                recipes.queue(looks.create(kind=Recipe.Kind.LOOK, name=each, version=VERSION), decoded)
            queueing.queue(decoded)
        return looks.get(name=name)


def _describer(look: Recipe) -> Compute:
    return lambda pictures: np.stack([DESCRIBERS[look.name](picture) for picture in pictures])


class Looks:
    title = gettext_noop("Reading colours and outlines")
    _vectors = VectorStage(title, Recipe.Kind.LOOK, 200, _describer)

    def pending(self) -> int:
        """In images, as the other stages count."""
        recipe(LAYOUT)
        return -(-self._vectors.pending() // len(DESCRIBERS))

    def step(self) -> int:
        recipe(LAYOUT)
        return self._vectors.step()

    def notice(self) -> str:
        return ""


LOOKS = Looks()
