"""The vectors of a question's pictures, which each page of a search needs again."""

import hashlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.cache import cache
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from cbvir.errors import Unavailable
from search import recipes
from search.model import store
from search.space import Vectors

if TYPE_CHECKING:
    from search.model.encoder import Encoder

KEPT_SECONDS = 3600


def whole(pictures: Sequence[Image.Image]) -> Vectors:
    return remembered("whole", pictures, lambda encoder: encoder.pictures(pictures))


def remembered(
    kind: str, pictures: Sequence[Image.Image], compute: Callable[["Encoder"], NDArray[Any]]
) -> NDArray[Any]:
    recipe, digest = recipes.active_model(), hashlib.sha256()
    for picture in pictures:
        digest.update(str(picture.size).encode() + picture.tobytes())
    key = f"query:{kind}:{recipe.version}:{digest.hexdigest()}"
    try:
        return np.asarray(cache.get_or_set(key, lambda: compute(recipes.encoder_of(recipe)), KEPT_SECONDS))
    except store.NotDownloaded as error:
        recipes.queue_download()
        raise Unavailable(recipe.problem or "Searching by a picture needs the model, which is downloading.") from error


def scribble() -> Image.Image:
    """A line drawing of nothing."""
    picture, turn = Image.new("RGB", (448, 448), "white"), np.linspace(0, 14, 300)
    line = 224 + 95 * np.array([np.sin(turn) + np.sin(0.37 * turn + 2), np.sin(1.6 * turn + 1) + np.cos(0.5 * turn)])
    ImageDraw.Draw(picture).line(line.T.ravel().tolist(), "black", 5)
    return picture
