"""Which recipes a library keeps vectors for."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import connection, transaction
from django.db.models import QuerySet
from more_itertools import chunked
from PIL import Image as Pillow

from cbvir import log, revisions
from cbvir.accounts.models import Role, User
from cbvir.celery import wake
from cbvir.errors import Invalid
from cbvir.library.models import LIBRARY_REVISION
from search.model import store
from search.models import Recipe, Vector

if TYPE_CHECKING:
    from search.model.encoder import Encoder

BATCH = 2000


def models() -> QuerySet[Recipe]:
    return Recipe.objects.filter(kind=Recipe.Kind.MODEL)


def active_model() -> Recipe:
    """A search asks many times, so the SQL is written out."""
    for recipe in Recipe.objects.raw("SELECT * FROM search_recipe WHERE kind = %s AND is_active", [Recipe.Kind.MODEL]):
        return recipe
    default = {"name": store.DEFAULT_MODEL, "version": store.DEFAULT_VERSION}
    return Recipe.objects.get_or_create(kind=Recipe.Kind.MODEL, is_active=True, defaults=default)[0]


def encoder_of(recipe: Recipe, *, download: bool = False) -> "Encoder":
    return store.open_encoder(recipe.name, recipe.version, download=download)


def queue_download() -> None:
    """For a home that was indexed elsewhere, and so has no pending image to fetch the model for."""
    wake("search.tasks.prepare_model")


def use_model(actor: User, name: str) -> Recipe:
    """Starts building another model's vectors beside the active one's. `switch_if_ready` ends it."""
    actor.require(Role.ADMIN)
    is_folder = Path(name).expanduser().is_dir()
    folder = store.locate(str(Path(name).expanduser().resolve()) if is_folder else name, download=True)
    store.check_supported(folder)
    # A hub snapshot's folder is named by its commit, which pins the model.
    name, version = str(folder) if is_folder else f"{name.partition('@')[0]}@{folder.name}", store.version_of(folder)
    try:
        encoder = store.open_encoder(name, version)
        encoder.pictures([Pillow.new("RGB", (8, 8))])
        encoder.text("a test")
    except Exception as error:  # anything can be wrong with a file, and the libraries that read it each have errors
        raise Invalid("The model in {folder} cannot be run: {error}", folder=folder, error=error) from error
    with transaction.atomic():
        active_model()
        models().filter(is_active=False).exclude(version=version).delete()
        recipe, is_new = Recipe.objects.update_or_create(
            kind=Recipe.Kind.MODEL, version=version, defaults={"name": name, "problem": "", "retry_at": None}
        )
        if is_new:
            _queue_whole_library(recipe)
        log.record(actor, "model.chosen", recipe, name=name)
        wake("search.tasks.embed")
    switch_if_ready()
    return recipe


def switch_if_ready() -> None:
    """Once the new model has every image that the old one had, searches move to it in one step."""
    if not (new := models().filter(is_active=False).first()):
        return
    with transaction.atomic():
        old = active_model()
        searchable = old.vectors.filter(revision__gt=0).values("image")
        if new != old and not new.vectors.filter(pending=True, image__in=searchable).exists():
            old.delete()
            models().filter(pk=new.pk).update(is_active=True)
            revisions.advance(LIBRARY_REVISION)


def descriptor(name: str, version: str) -> Recipe:
    """The first call for a descriptor, or for a new version of it, queues it for every image."""
    wanted = Recipe.objects.filter(kind=Recipe.Kind.DESCRIPTOR, name=name)
    if recipe := wanted.filter(version=version).first():
        return recipe
    with transaction.atomic():
        wanted.exclude(version=version).delete()
        recipe, is_new = Recipe.objects.get_or_create(kind=Recipe.Kind.DESCRIPTOR, name=name, version=version)
        if is_new:
            _queue_whole_library(recipe)
            wake("search.tasks.describe")
        return recipe


def queue(recipe: Recipe, image_ids: Iterable[int]) -> None:
    for batch in chunked(image_ids, BATCH):
        Vector.objects.bulk_create(
            [Vector(recipe=recipe, image_id=image) for image in batch],
            update_conflicts=True,
            unique_fields=["recipe", "image"],
            update_fields=["pending", "lease"],
        )


def _queue_whole_library(recipe: Recipe) -> None:
    """For a new recipe. Row by row, a million images would keep other writers out for minutes."""
    revisions.advance(LIBRARY_REVISION)  # its lock keeps a thumbnail from arriving unseen meanwhile
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO search_vector (recipe_id, image_id, pending, revision) "
            "SELECT %s, id, TRUE, 0 FROM library_image WHERE picture <> '' ORDER BY id",
            [recipe.pk],
        )
