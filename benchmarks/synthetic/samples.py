"""Real vectors for whoever has no library at hand: the model's, of crops of the pictures that scikit-image ships."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from cbvir import environment
from search.model import store

PICTURES = [
    *("astronaut.png", "brick.png", "camera.png", "cell.png", "chelsea.png", "clock_motion.png", "coffee.png"),
    *("coins.png", "grass.png", "gravel.png", "hubble_deep_field.jpg", "ihc.png", "logo.png", "moon.png"),
    *("motorcycle_left.png", "page.png", "retina.jpg", "rocket.jpg", "text.png", "color.png"),
]
CROPS = 45


def vector_file() -> Path:
    """Made once, in a minute or two, and kept beside the model."""
    file = environment.folder("CBVIR_CACHE") / "models" / store.DEFAULT_VERSION / f"samples-{CROPS}.npy"
    if not file.exists():
        np.save(unfinished := file.with_suffix(".partial.npy"), store.open_encoder().pictures(list(crops(CROPS))))
        unfinished.replace(file)
    return file


def crops(per_picture: int) -> Iterator[Image.Image]:
    rng = np.random.default_rng(0)
    for name in PICTURES:
        picture = Image.open(str(files("skimage") / "data" / name)).convert("RGB")
        yield from (_crop(picture, rng) for _ in range(per_picture))


def _crop(picture: Image.Image, rng: np.random.Generator) -> Image.Image:
    size = rng.uniform(0.15, 0.8) * np.array(picture.size)
    corner = rng.random(2) * (picture.size - size)
    return picture.crop((*corner, *(corner + size))).rotate(90 * int(rng.integers(4)), expand=True)
