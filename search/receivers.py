"""Keeps the vectors in step with the library."""

from typing import Any

from django.dispatch import receiver

from cbvir.celery import wake
from cbvir.library.signals import images_purged, pictures_changed
from search import recipes
from search.models import Recipe, Vector


@receiver(pictures_changed)
def queue_vectors(ids: list[int], **_: Any) -> None:
    recipes.active_model()
    for recipe in Recipe.objects.all():
        recipes.queue(recipe, ids)
    wake("search.tasks.sweep")


@receiver(images_purged)
def forget_vectors(ids: list[int], **_: Any) -> None:
    Vector.objects.filter(image__in=ids).delete()
