"""Folders of pictures that a test can rearrange, and what the library makes of them."""

import hashlib

import numpy as np
from PIL import Image as Pillow

from cbvir.accounts.models import OPERATOR
from cbvir.library import reports, sources, terminal
from cbvir.library.models import Image
from feedback.models import Mark
from tests.library.formats.files import saved
from tests.support.searching import answer, ids_of, start


def scene(seed, size=(160, 120)):
    """Each seed gives another picture."""
    blotches = np.random.default_rng(seed).integers(30, 200, (9, 12, 3), np.uint8)
    return Pillow.fromarray(blotches).resize(size, Pillow.Resampling.BICUBIC)


def photo(seed, **options):
    return saved(scene(seed), "JPEG", **options)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def fill(folder, *names, first_seed=0):
    for seed, name in enumerate(names, first_seed):
        put(folder / name, photo(seed))
    return folder


def indexed(add):
    """Runs `add`, which returns a source, and indexes. Returns the counts that are not zero, and any problems."""
    before = reports.snapshot()
    source = add()
    terminal.finish_indexing()
    return {name: value for name, value in reports.changes(source, before).items() if value}


def ingest(folder, collection=None):
    return indexed(lambda: sources.add_folder(OPERATOR, folder, collection))


def ids(state="present"):
    return dict(Image.objects.filter(state=state).values_list("location__path", "pk"))


def image_at(path):
    return Image.objects.get(state="present", location__path=path)


def mark_all(client):
    state = start(client, page_size=200)
    answer(client, state, dict.fromkeys(ids_of(state), "yes"))


def marks():
    return set(Mark.objects.values_list("session", "image", "value"))


def fingerprint(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (hashlib.sha256(path.read_bytes()).digest(), path.stat().st_ctime_ns) for path in files}
