"""Indexed images as database rows, without files, for tests of what comes after the ingest."""

import io

import numpy as np
from django.db import transaction
from PIL import Image as Pillow

from cbvir import revisions
from cbvir.library import thumbnails
from cbvir.library.models import LIBRARY_REVISION, Image, Location, Source
from search import recipes
from search.models import Vector
from search.space import centring_mean, unit
from tests.support.tiny_model import WIDTH


@transaction.atomic
def add_images(vectors, paths=None, source="pictures"):
    """Returns the new images' ids."""
    recipe, revision = recipes.active_model(), revisions.advance(LIBRARY_REVISION)
    source, _ = Source.objects.get_or_create(name=source, defaults={"root": f"/nowhere/{source}"})
    Pillow.new("RGB", (40, 30), "teal").save(jpeg := io.BytesIO(), "JPEG")
    picture = thumbnails.store(jpeg.getvalue())
    images = Image.objects.bulk_create(Image(width=40, height=30, picture=picture, revision=revision) for _ in vectors)
    paths = paths or [f"{image.pk}.jpg" for image in images]
    Location.objects.bulk_create(Location(source=source, image=i, path=p) for i, p in zip(images, paths, strict=True))
    Vector.objects.bulk_create(
        Vector(recipe=recipe, image=image, data=recipe.pack(vector), pending=False, revision=revision)
        for image, vector in zip(images, vectors, strict=True)
    )
    stored = recipe.unpack(list(recipe.vectors.filter(revision__gt=0).values_list("data", flat=True)))
    recipe.mean = centring_mean(stored.sum(axis=0), len(stored)).tobytes()
    recipe.save()
    return [image.pk for image in images]


def subject_vectors(subject, count, seed=0):
    """Vectors that are close to each other, and far from those of any other subject number."""
    noise = np.random.default_rng([subject, seed]).normal(0, 0.07, (count, WIDTH))
    return unit(np.eye(WIDTH)[subject] + np.eye(WIDTH)[-1] + noise)


def add_subjects(subjects=6, each=30):
    """Returns a list of image ids for each subject."""
    return [add_images(subject_vectors(subject, each)) for subject in range(subjects)]
