"""The ingest stage that stacks copies and groups near duplicates."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_noop
from PIL import Image as Pillow

from cbvir import leases, revisions
from cbvir.library import thumbnails
from cbvir.library.ingest import likeness
from cbvir.library.models import LIBRARY_REVISION, Image
from cbvir.library.scope import Scope
from search import index
from search.copies import matching, pixels, queueing
from search.copies.stacks import STACKS_REVISION
from search.looks import building
from search.models import Kinship, Recipe, Ruling, Vector
from search.space import Ids

Pair = tuple[int, int]

BATCH = 128
RAW = "RAW"
ALIKE = 0.85  # the least cosine of near duplicates
SAME_OUTLINE = 0.96


class Copies:
    title = gettext_noop("Finding copies")

    def pending(self) -> int:
        """A batch costs a scan of the library, so while the model works it waits until it is full."""
        ready = _ready().count()
        return 0 if 0 < ready < BATCH and index.is_filling() else ready

    def step(self) -> int:
        if not self.pending():
            return 0
        with leases.exclusive("copies") as lease:
            batch = list(_ready().order_by("pk").values_list("pk", flat=True)[:BATCH]) if lease else []
            if batch:
                _compare(batch)
            return len(batch)

    def notice(self) -> str:
        return ""


def _ready() -> QuerySet[Kinship]:
    needed = Recipe.objects.filter(Q(kind=Recipe.Kind.LOOK) | Q(kind=Recipe.Kind.MODEL, is_active=True))
    waiting = Vector.objects.filter(image=OuterRef("image"), recipe__in=list(needed), pending=True)
    present = Scope().images().filter(pk=OuterRef("image"))  # for a join, SQLite would read every image
    return Kinship.objects.filter(~Exists(waiting), Exists(present), pending=True)


def _compare(batch: list[int]) -> None:
    space = index.embeddings(Scope())
    layouts, outlines = (index.space_of(building.recipe(name), Scope()) for name in (building.LAYOUT, building.OUTLINE))
    ids = np.array(batch, np.int64)
    ids = ids[space.holds(ids) & layouts.holds(ids) & outlines.holds(ids)]
    candidates = dict(matching.same_layouts(ids, layouts)) if len(ids) else {}
    alike = [pair for pair in matching.look_alikes(ids, space, outlines) if pair[2] >= ALIKE] if len(ids) else []
    named = Image.objects.filter(pk__in=batch).values("location__stem")
    namesakes = list(Scope().images().filter(location__stem__in=named, format=RAW).values_list("location__stem"))
    involved = Q(pk__in={*batch, *(int(i) for near in candidates.values() for i in near), *(p[1] for p in alike)})
    involved |= Q(location__stem__in={stem for (stem,) in namesakes})
    images = Scope().images().filter(involved).exclude(picture="").select_related("location").in_bulk()

    opened = functools.lru_cache(maxsize=64)(_thumbnail)
    copies = [*_copies(candidates, images, opened), *_raw_pairs(batch, images, opened)]
    near = [
        (one, other)
        for one, other, _, outline in alike
        if one in images and other in images
        if outline >= SAME_OUTLINE or _is_reframed(images[one], images[other], opened)
    ]
    with transaction.atomic():
        revisions.advance(LIBRARY_REVISION)  # its lock keeps a picture from changing unseen meanwhile
        now = dict(Image.objects.filter(pk__in=images).values_list("pk", "picture"))
        changed = {pk for pk, image in images.items() if now[pk] != image.picture}
        apart = Image.objects.filter(pk__in=images, duplicate_rulings__kind=Ruling.Kind.DIFFERENT)
        grouped = _join("group", [*copies, *near], changed)
        Kinship.objects.bulk_update([Kinship(pk, merit=_merit(images[pk])) for pk in grouped], ["merit"])
        if stacked := _join("stack", copies, changed | set(apart.values_list("pk", flat=True))):
            queueing.changed(stacked)
        Kinship.objects.filter(pk__in=set(batch) - changed).update(pending=False)


def _thumbnail(picture: str) -> Pillow.Image | None:
    try:
        return thumbnails.open_picture(picture)
    except OSError:  # it will be made again, which queues its image
        return None


Opened = Callable[[str], Pillow.Image | None]


def _copies(candidates: dict[int, Ids], images: dict[int, Image], opened: Opened) -> Iterator[Pair]:
    for one, others in candidates.items():
        for other in others.tolist():
            if one not in images or other not in images or _taken_apart(images[one], images[other]):
                continue
            first, second = opened(images[one].picture), opened(images[other].picture)
            if first and second and (first is second or pixels.are_copies(first, second)):
                yield one, other


def _taken_apart(one: Image, other: Image) -> bool:
    """Frames from a tripod can agree to the pixel. Identical thumbnails are copies whatever their dates."""
    return bool(one.taken and other.taken) and one.taken != other.taken and one.picture != other.picture


def _raw_pairs(batch: list[int], images: dict[int, Image], opened: Opened) -> Iterator[Pair]:
    """A RAW file and its namesake in one folder, if they were taken at one time or show the same."""
    namesakes: dict[tuple[int, str, str], list[Image]] = {}
    for image in images.values():
        key = (image.location.source_id, image.path.rpartition("/")[0], image.location.stem)
        namesakes.setdefault(key, []).append(image)
    for files in namesakes.values():
        for raw, other in ((a, b) for a in files for b in files if a.format == RAW != b.format):
            if {raw.pk, other.pk} & set(batch) and ("" != raw.taken == other.taken or _is_edit(raw, other, opened)):
                yield raw.pk, other.pk


def _is_reframed(one: Image, other: Image, opened: Opened) -> bool:
    return (one.width, one.height) != (other.width, other.height) and _is_edit(one, other, opened)


def _is_edit(one: Image, other: Image, opened: Opened) -> bool:
    pictures = [likeness.Picture(small, i.width, i.height) for i in (one, other) if (small := opened(i.picture))]
    return len(pictures) == 2 and likeness.is_edit(*pictures)


def _join(field: str, pairs: list[Pair], left_out: set[int]) -> list[int]:
    """Gives both images of each pair one number in `field`, with all that shared theirs. Returns those images."""
    import networkx as nx

    graph = nx.Graph(pair for pair in pairs if not left_out.intersection(pair))
    for members in nx.connected_components(graph):
        rows = Kinship.objects.filter(pk__in=members)
        numbers = set(rows.exclude(**{field: None}).values_list(field, flat=True))
        number = min(numbers) if numbers else revisions.advance(STACKS_REVISION)
        Kinship.objects.filter(Q(pk__in=members) | Q(**{f"{field}__in": numbers - {number}})).update(**{field: number})
    return list(graph)


def _merit(image: Image) -> int:
    """A file that any program opens, then the most pixels, then the most bytes."""
    return (image.format != RAW) << 62 | min(image.width * image.height, 2**31 - 1) << 31 | min(image.size, 2**31 - 1)


COPIES = Copies()
