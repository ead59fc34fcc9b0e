from PIL import Image

from cbvir.errors import Unavailable
from search import recipes
from search.model import store


def check_model() -> str:
    recipe = recipes.active_model()
    try:
        encoder = recipes.encoder_of(recipe)
    except store.NotDownloaded as error:
        raise Unavailable(
            "{error} Run `cbvir model use {name}`, or start indexing.", error=error, name=recipe.name
        ) from error
    encoder.pictures([Image.new("RGB", (8, 8))])
    encoder.text("a test")
    return recipe.name
