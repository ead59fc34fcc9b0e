"""Writes a synthetic world into the library that Django is set up on."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import repeat
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import Field, Max, Model
from django.utils import timezone
from PIL import Image as Pillow

from benchmarks.crowd import PEOPLE
from benchmarks.synthetic import samples
from benchmarks.synthetic.world import CHUNK, World
from cbvir import revisions
from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR, Role, User
from cbvir.library import thumbnails
from cbvir.library.ingest.records import searchable_words
from cbvir.library.models import LIBRARY_REVISION, Image, Location, Source
from cbvir.models import Event
from feedback import standing
from feedback.learners.registry import COLOUR_TEXTURE_SHAPE
from feedback.models import FEEDBACK_REVISION, Mark, Session
from feedback.votes import OF_MARK
from search import index, recipes, stored_descriptors
from search.descriptors import DESCRIPTORS
from search.looks import building as looks
from search.models import Vector
from search.snapshot import store
from search.space import Ids, centring_mean

MARK_OF = {vote: mark for mark, vote in OF_MARK.items()}
SESSIONS_AT_ONCE = 500
FIRST_DAY = datetime.fromisoformat("2000-01-01")
LOOKS_PER_PICTURE = 8


def add_images(world: World) -> Ids:
    """Returns their ids, in the world's order. They are indexed, share one thumbnail and have no files."""
    recipe, source = recipes.active_model(), Source.objects.create(name="synthetic", root="/synthetic")
    Pillow.new("RGB", (400, 300), "slategray").save(jpeg := io.BytesIO(), "JPEG")
    picture, before = thumbnails.store(jpeg.getvalue()), Image.objects.aggregate(last=Max("pk"))["last"] or 0
    ids: list[int] = []
    totals = []
    for vectors in world.vectors():
        numbers = range(len(ids), len(ids) + len(vectors))
        paths = [f"{world.paths[number]}/{number}.jpg" for number in numbers]
        with transaction.atomic():
            revision = revisions.advance(LIBRARY_REVISION)
            image = Image(width=400, height=300, format="JPEG", picture=picture, revision=revision)
            _insert(image, **_facts(numbers, paths))
            new = Image.objects.filter(pk__gt=ids[-1] if ids else before).order_by("pk").values_list("pk", flat=True)
            _insert(Location(source=source), image_id=list(new), path=paths, stem=map(str, numbers))
            vector = Vector(recipe=recipe, pending=False, revision=revision)
            _insert(vector, image_id=list(new), data=map(recipe.pack, vectors))
        ids += new
        totals.append(vectors.sum(axis=0))
    recipe.mean, recipe.mean_of = centring_mean(np.sum(totals, axis=0), len(ids)).tobytes(), len(ids)
    recipe.save()
    return np.array(ids)


def _facts(numbers: range, paths: list[str]) -> dict[str, list[Any]]:
    """Columns for filters and facets to work on. Sizes run evenly from 0 to 9,999 kB, and dates over 25 years."""
    image, columns = Image(), defaultdict[str, list[Any]](list)
    for number, path in zip(numbers, paths, strict=True):
        scattered = number * 7919 % 10_000
        image.keywords = [f"place {scattered % 300}", f"event {number % 1009}"] if number % 3 else []
        image.creator, image.reference = f"studio {number % 41}", f"inv-{number}" if number % 10 == 0 else ""
        facts = {
            "size": scattered * 1024,
            "taken": (FIRST_DAY + timedelta(hours=number * 104_729 % 219_000)).isoformat(),
            "keywords": json.dumps(image.keywords),
            "creator": image.creator,
            "reference": image.reference,
            "words": searchable_words(image, path),
        }
        for name, value in facts.items():
            columns[name].append(value)
    return columns


def add_looks(ids: Ids) -> None:
    """The looks and the papers' four descriptors. Each image has a blend of two real ones, whatever its subject."""
    rng = np.random.default_rng(0)
    pictures = list(samples.crops(LOOKS_PER_PICTURE))
    described = {looks.recipe(name): describe for name, describe in looks.DESCRIBERS.items()}
    chosen = stored_descriptors.request(choice.name for choice in COLOUR_TEXTURE_SHAPE)
    described |= {recipe: DESCRIPTORS[name].compute for name, recipe in chosen.items()}
    for recipe, describe in described.items():
        real = np.array([describe(picture) for picture in pictures], np.float32)
        recipe.vectors.all().delete()
        for start in range(0, len(ids), CHUNK):
            images = ids[start : start + CHUNK].tolist()
            one, other = real[rng.integers(len(real), size=(2, len(images)))]
            blends = one + rng.uniform(0, 0.5, (len(images), 1)) * (other - one)
            with transaction.atomic():
                vector = Vector(recipe=recipe, pending=False, revision=revisions.advance(LIBRARY_REVISION))
                _insert(vector, image_id=images, data=map(recipe.pack, blends))
        store.renewed(recipe, index.FRESH)


def add_people() -> list[User]:
    """The simulated crowd, by the number that its ballots carry."""
    return [people.add(OPERATOR, f"simulated{number:02}", Role.MEMBER) for number in range(PEOPLE)]


def add_sessions(world: World, ids: Ids, crowd: Sequence[User], count: int) -> None:
    """With their marks and their log, as an import leaves them. The taxonomy has yet to take them in."""
    for start in range(0, count, SESSIONS_AT_ONCE):
        ballots = [world.search().ballot for _ in range(min(SESSIONS_AT_ONCE, count - start))]
        with transaction.atomic():
            now, revision = timezone.now(), revisions.advance(FEEDBACK_REVISION)
            sessions = Session.objects.bulk_create(
                Session(user=crowd[ballot.user], last_marked=now, revision=revision) for ballot in ballots
            )
            events = []
            for session, ballot in zip(sessions, ballots, strict=True):
                images, values = ids[ballot.images].tolist(), [MARK_OF[vote] for vote in ballot.votes]
                _insert(Mark(session=session, time=now), image_id=images, value=values)
                marks = (Mark(image_id=i, value=value, time=now) for i, value in zip(images, values, strict=True))
                events.append(standing.given_event(session.user, session, marks))
            Event.objects.bulk_create(events)


def _insert(template: Model, **columns: Iterable[Any]) -> None:
    """Copies of `template` that differ in `columns`. Far faster than `bulk_create`, which adapts each cell."""
    fields: list[Field[Any, Any]] = [field for field in template._meta.concrete_fields if not field.primary_key]
    cells = [
        columns.get(field.attname) or repeat(field.get_db_prep_save(field.pre_save(template, True), connection))
        for field in fields
    ]
    quote = connection.ops.quote_name
    names, places = ", ".join(quote(field.column or "") for field in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        rows = list(zip(*cells, strict=False))
        cursor.executemany(f"INSERT INTO {quote(template._meta.db_table)} ({names}) VALUES ({places})", rows)
