"""Requests go through all of Django in this process, with no socket and no worker. Commands are processes."""

import os
import re
import shlex
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, product
from typing import Any

import numpy as np
from django.db import connection
from django.test import Client

from benchmarks.features import cases
from benchmarks.scale.searches import marks_for
from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR, Role
from cbvir.library.scope import Scope
from search import index, words
from taxonomy.models import Category
from tests.api.walking import filled

TIMES = 4  # the first, and three later ones
PHRASES = [" ".join(pair) for pair in product(("a cat", "a rocket", "coffee", "bricks"), ("outside", "close up"))]
TERMS, MARKS = 20, 1000  # that are imported
Row = dict[str, Any]


class Visitor:
    def __init__(self) -> None:
        self._client, self._rng = Client(headers={"host": "localhost"}), np.random.default_rng(0)
        admin = people.add(OPERATOR, "simulated admin", Role.ADMIN)
        self._client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
        self.images, self._turns = index.embeddings(Scope()).ids, count()
        self._categories = list(Category.objects.shown().values_list("pk", flat=True))
        words.meaning("a picture")  # as a server does when it starts
        self._session = self.start({"examples": [int(self.images[0])]})["id"]

    def names(self) -> dict[str, Any]:
        rng, image, turn = self._rng, int(self._rng.choice(self.images)), next(self._turns)
        deep = int(len(self.images) * rng.uniform(0.5, 0.8))
        return {
            "image": image,
            "folder": Scope().image(image).path.rpartition("/")[0],
            "words": f"{PHRASES[turn % len(PHRASES)]} {'very ' * (turn // len(PHRASES) % 20)}bright",
            "number": int(rng.integers(1, 300)),
            "year": int(rng.integers(2000, 2025)),
            "colour": f"#{rng.bytes(3).hex()}",
            "category": str(rng.choice(self._categories)),
            "session": self._session,
            "deep": deep,
            "page": deep // 100,
        }

    def get(self, address: str) -> bytes:
        return _answered(self._client.get(address)).getvalue()

    def post(self, address: str, body: Any) -> Any:
        return _answered(self._client.post(address, body, "application/json")).json()

    def start(self, question: Any) -> Any:
        return self.post("/api/v1/sessions/", question | {"private": True})

    def answer(self, state: dict[str, Any]) -> None:
        marks = marks_for(state["page"], state["page"][0]["path"], self._rng)
        body = {"round": state["round"], "marks": [{"image": image, "mark": mark} for image, mark in marks.items()]}
        state |= self.post(f"/api/v1/sessions/{state['id']}/rounds/", body)

    def rounds(self, question: Any) -> Iterator[Callable[[], object]]:
        state = self.start(filled(question, self.names()))
        while True:
            yield partial(self.answer, state)

    def varied(self, act: Callable[[Any], object], template: Any) -> Iterator[Callable[[], object]]:
        while True:
            yield partial(act, filled(template, self.names()))


def _answered(response: Any) -> Any:
    if response.status_code >= 300:
        raise SystemExit(f"{response.request['PATH_INFO']} got {response.status_code}: {response.content[:300]!r}")
    return response


def measure(site: Any, only: str) -> Iterator[Row]:
    visitor = Visitor()
    requests = {
        **{f"Search by {name}": visitor.varied(visitor.start, body) for name, body in cases.QUESTIONS.items()},
        **{f"Round: {name}": visitor.rounds(body) for name, body in cases.ROUNDS.items()},
        **{address: visitor.varied(visitor.get, address) for address in cases.READINGS},
    }
    for name, acts in requests.items():
        if re.search(only, name):
            first, *later = (_timed(next(acts)) for _ in range(TIMES))
            clock, processor, queries = (round(statistics.median(column)) for column in zip(*later, strict=True))
            yield _row(name, round(first[0]), clock, processor, queries)
    _write_imports(site.home.parent, visitor.images)
    for line in cases.COMMANDS:
        if re.search(only, name := f"cbvir {line}"):
            arguments = shlex.split(line.format(scratch=site.home.parent.as_posix(), **visitor.names()))
            clock, processor, _ = map(round, _timed(partial(site.run, *arguments)))
            yield _row(name, clock, "", processor, "")


def _row(*cells: Any) -> Row:
    return dict(zip(("what", "first_ms", "later_ms", "processor_ms", "queries"), cells, strict=True))


def _timed(act: Callable[[], object]) -> tuple[float, float, float]:
    """Milliseconds on the clock and of the processor, and SQL queries."""
    queries = count()

    def counted(execute: Any, *arguments: Any) -> Any:
        next(queries)
        return execute(*arguments)

    def used() -> float:
        return time.process_time() + sum(os.times()[2:4])

    with connection.execute_wrapper(counted):
        start, before = time.perf_counter(), used()
        act()
        return 1000 * (time.perf_counter() - start), 1000 * (used() - before), next(queries)


def _write_imports(folder: Any, images: Any) -> None:
    (folder / "terms.txt").write_text("".join(f"Term {number}\n" for number in range(TERMS)))
    chosen = Scope().in_order(images[:MARKS].tolist())
    lines = [f"importer {image.pk % 5},{image.pk},{image.path.partition('/')[0]}\n" for image in chosen]
    (folder / "marks.csv").write_text("".join(["user,image,label\n", *lines]))
