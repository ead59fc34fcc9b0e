"""The marks behind the categories, in the columns that crowd-kit's aggregators read."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import NamedTuple, TextIO

from django.db.models import Exists, OuterRef
from django.utils.crypto import salted_hmac

from cbvir.library.scope import Scope
from cbvir.tables import write_table
from feedback.models import Goal, Mark
from taxonomy import standings
from taxonomy.exchange.models import Identity
from taxonomy.exchange.records import Snapshot

COLUMNS = ("task", "worker", "label", "question", "category", "image_id", "source", "path")
FIELDS = (
    *("session__user", "session__goal", "session__question", "value", "time"),
    *("image", "image__location__source__name", "image__location__path"),
)


class Vote(NamedTuple):
    question: str
    image: int
    worker: str
    time: datetime
    label: str  # empty for unsure, which an aggregator would take for a class of its own
    category: str
    source: str
    path: str


def write(scope: Scope, snapshot: Snapshot, stream: TextIO) -> None:
    latest = {(vote.question, vote.image, vote.worker): vote for vote in sorted(_votes(scope, snapshot))}
    rows = (
        (f"{v.question}:{v.image}", v.worker, v.label, v.question, v.category, v.image, v.source, v.path)
        for v in latest.values()
        if v.label
    )
    write_table(stream, COLUMNS, rows)


def _votes(scope: Scope, snapshot: Snapshot) -> Iterator[Vote]:
    key = Identity.own().pseudonym_key.hex
    pseudonym = cache(lambda user: f"w-{salted_hmac('worker', str(user), key, algorithm='sha256').hexdigest()[:12]}")
    uses = Counter(concept.name for concept in snapshot.concepts.values())
    for category, labels in standings.judged(snapshot.concepts).items():
        name = category.name if uses[category.name] == 1 else f"{category.name} ({category.pk})"
        marks = standings.marks_on(category, labels).filter(Exists(scope.images().filter(pk=OuterRef("image"))))
        for user, goal, question, value, time, image, *place in marks.values_list(*FIELDS).iterator():
            if goal == Goal.ONE_OF and value == Mark.Value.YES:
                yield Vote(f"one-of-{question}", image, pseudonym(user), time, name, "", *place)
            else:
                label = "" if value == Mark.Value.UNSURE else value
                yield Vote(f"category-{category.pk}", image, pseudonym(user), time, label, name, *place)
