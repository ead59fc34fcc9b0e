import contextlib
import logging

from celery import shared_task
from django.utils import timezone

from cbvir import leases
from cbvir.celery import wake
from cbvir.errors import Unavailable
from cbvir.library.stages import drain
from search import recipes
from search.building import DESCRIBING, EMBEDDING, fetch_encoder

logger = logging.getLogger(__name__)


@shared_task
def embed() -> None:
    if recipes.models().filter(retry_at__gt=timezone.now()).count() == recipes.models().count():
        return
    try:
        drain(EMBEDDING)
    except Unavailable as refusal:
        logger.warning("%s", refusal)


@shared_task
def prepare_model() -> None:
    """Fetches the model and opens its text tower, so that the first search by words need not wait."""
    with leases.exclusive("model") as lease, contextlib.suppress(Unavailable):
        if lease:
            fetch_encoder(recipes.active_model()).text("a picture")


@shared_task
def describe() -> None:
    drain(DESCRIBING)


@shared_task
def sweep() -> None:
    wake("search.tasks.embed")
    wake("search.tasks.describe")
