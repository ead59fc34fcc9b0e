"""A small library of real files in which each way to ask has one right answer."""

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from cbvir.library.ingest.records import searchable_words
from cbvir.library.models import Image, Location
from cbvir.library.paths import stem_of
from tests.library.formats.files import saved
from tests.library.shelves import ids, ingest, put, scene
from tests.support.searching import start

SIZE = (224, 168)
BLUE, GREEN, RED, YELLOW = (70, 120, 200), (75, 130, 55), (200, 35, 35), (235, 205, 55)
BADGE_BOX = (4 / 7, 4 / 7, 6 / 7, 6 / 7)  # in hiding.png


def bands(*colours):
    return Pillow.fromarray(np.array(colours, np.uint8)[:, None]).resize(SIZE, Pillow.Resampling.NEAREST)


def badge():
    picture = Pillow.new("RGB", SIZE, "magenta")
    ImageDraw.Draw(picture).ellipse((80, 60, 144, 108), "white")
    return picture


def tent():
    picture = Pillow.new("RGB", SIZE, "silver")
    ImageDraw.Draw(picture).polygon([(112, 20), (200, 148), (24, 148)], "navy")
    return picture


def hiding():
    picture, (left, top, right, bottom) = scene(99, SIZE), np.multiply(BADGE_BOX, SIZE * 2).round().astype(int).tolist()
    picture.paste(badge().resize((right - left, bottom - top)), (left, top))
    return picture


def gallery(folder):
    """Returns the ids by path. The right answers are the oldest, so that no tie favours them."""
    pictures = {
        "a/meadow.png": bands(BLUE, GREEN),
        "a/upside.png": bands(GREEN, BLUE),
        "a/mostly.png": bands(RED, RED, RED, YELLOW),
        "a/little.png": bands(RED, YELLOW, YELLOW, YELLOW),
        "a/tent.png": tent(),
        "a/badge.png": badge(),
        "a/hiding.png": hiding(),
    }
    for path, picture in (pictures | {f"b/{seed}.png": scene(seed, SIZE) for seed in range(16)}).items():
        put(folder / path, saved(picture, "PNG"))
    ingest(folder)
    return ids()


def describe(image_id, **facts):
    image = Image.objects.get(pk=image_id)
    for name, value in facts.items():
        setattr(image, name, value)
    image.words = searchable_words(image, image.path)
    image.save()
    Location.objects.filter(image=image).update(stem=stem_of(image.path))


def paths(state):
    return [hit["path"] for hit in state["page"]]


def found(client, **query):
    return paths(start(client, **query))
