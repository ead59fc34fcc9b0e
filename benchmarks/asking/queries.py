"""Queries made from a collection's own pictures, so that the right answer is known."""

import io

import numpy as np
from PIL import Image, ImageFilter

Random = np.random.Generator

PASTED_AREA = 1 / 20
OBJECT_SIDE = 0.8  # of the picture's shorter side
PAINTS, PAINTED_CELLS, LARGEST_SHIFT = 5, 12, 0.1


def quarter(picture: Image.Image, rng: Random) -> Image.Image:
    """Half the width and half the height, from anywhere."""
    width, height = picture.width // 2, picture.height // 2
    left, top = int(rng.integers(width + 1)), int(rng.integers(height + 1))
    return picture.crop((left, top, left + width, top + height))


def middle(picture: Image.Image) -> Image.Image:
    """Stands for the picture's object, since the collections have no outlines."""
    side = round(OBJECT_SIDE * min(picture.size))
    left, top = (picture.width - side) // 2, (picture.height - side) // 2
    return picture.crop((left, top, left + side, top + side))


def pasted(thing: Image.Image, scene: Image.Image, rng: Random) -> tuple[Image.Image, tuple[float, float]]:
    """The scene with the thing somewhere on it, and the thing's centre in shares of the width and the height."""
    side = round((PASTED_AREA * scene.width * scene.height) ** 0.5)
    left, top = int(rng.integers(scene.width - side + 1)), int(rng.integers(scene.height - side + 1))
    scene = scene.copy()
    scene.paste(thing.resize((side, side), Image.Resampling.LANCZOS), (left, top))
    return scene, ((left + side / 2) / scene.width, (top + side / 2) / scene.height)


def painting(picture: Image.Image, rng: Random) -> Image.Image:
    """Blots of five colours, moved by up to a tenth of each side. The edge that this bares repeats its neighbour."""
    coarse = picture.resize((PAINTED_CELLS, PAINTED_CELLS), Image.Resampling.BOX).resize((96, 96))
    blots = np.asarray(coarse.quantize(PAINTS).filter(ImageFilter.ModeFilter(7)).convert("RGB"))
    rows, columns = (np.arange(96) + round(96 * rng.uniform(-LARGEST_SHIFT, LARGEST_SHIFT)) for _ in range(2))
    return Image.fromarray(blots.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip"))


def copy(picture: Image.Image, rng: Random) -> Image.Image:
    """At 30 to 100% of the size, through any of four filters, as a JPEG of quality 30 to 95."""
    scale = rng.uniform(0.3, 1)
    filters = [Image.Resampling[name] for name in ("BOX", "BILINEAR", "BICUBIC", "LANCZOS")]
    small = picture.resize((round(picture.width * scale), round(picture.height * scale)), filters[rng.integers(4)])
    small.save(jpeg := io.BytesIO(), "JPEG", quality=int(rng.integers(30, 96)))
    return Image.open(jpeg).convert("RGB")
