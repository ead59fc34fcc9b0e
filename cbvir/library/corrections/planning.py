"""Works out what a curator's wish would change. Nothing here writes a correction, so a plan is a dry run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from django.db.models import QuerySet
from more_itertools import sliced

from cbvir import revisions
from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, Invalid
from cbvir.library import paths
from cbvir.library.corrections import applying, fields, table
from cbvir.library.finding import known_in
from cbvir.library.models import Image
from cbvir.library.scope import Scope, scope_for
from cbvir.text import words_of

REVISION = "corrections"
MOST_CHANGES = 1_000_000
MOST_CHARACTERS = 200_000_000
MOST_IDS = 10_000
BATCH = 2000

Values = Mapping[str, str | None]  # by field; None goes back to what the file says


class Planned(NamedTuple):
    image: int
    path: str
    field: str
    before: str
    after: str
    follows_file: bool


@dataclass(frozen=True)
class Selection:
    """The images that fit all that is given."""

    images: Sequence[int] = ()
    source: str = ""
    folder: str = ""
    words: str = ""
    everything: bool = False


@dataclass
class Plan:
    based_on: int
    origin: str = ""
    changes: list[Planned] = field(default_factory=list)
    characters: int = 0

    def wish(self, image: Image, name: str, value: str | None) -> None:
        before = fields.shown(image, name)
        if value is None:
            after, differs = image.in_its_file(name) or "", name in image.corrections
        else:
            after, differs = value, value != fields.tidied(name, before)
        if differs:
            self.changes.append(Planned(image.pk, image.path, name, before, after, value is None))
            self.characters += len(before) + len(after)
        if len(self.changes) > MOST_CHANGES or self.characters > MOST_CHARACTERS:
            raise Invalid(
                "One correction holds up to {most_changes:,} changes and {most_characters:,} characters.",
                most_changes=MOST_CHANGES,
                most_characters=MOST_CHARACTERS,
            )

    def summary(self) -> dict[str, int]:
        return {"images": len({change.image for change in self.changes}), "changes": len(self.changes)}


def of_values(actor: User, selection: Selection, values: Values, expected: Mapping[str, str] | None = None) -> Plan:
    """`expected` is what the curator saw. If somebody has changed that since, the plan is refused."""
    plan, scope = _start(actor)
    wanted = {fields.named(name): value for name, value in values.items()}
    wanted = {name: None if value is None else fields.checked(name, value) for name, value in wanted.items()}
    seen = {fields.named(name): value for name, value in (expected or {}).items()}
    if not wanted:
        raise Invalid("Name a field to correct: {names}.", names=", ".join(fields.LABELS))
    for image in _loaded(_selected(scope, selection)):
        for name, value in seen.items():
            if fields.tidied(name, value) != fields.tidied(name, now := fields.shown(image, name)):
                raise Conflict(
                    'The {labels} of {name} has meanwhile become "{now}".',
                    labels=fields.LABELS[name].lower(),
                    name=image.name,
                    now=now,
                )
        for name, wish in wanted.items():
            plan.wish(image, name, wish)
    return plan


def of_replacement(actor: User, selection: Selection, name: str, old: str, new: str) -> Plan:
    """Replaces plain text, in the case that is given, wherever the field holds it."""
    plan, scope = _start(actor)
    name = fields.named(name)
    if not old:
        raise Invalid("Give the text to replace.")
    for image in _loaded(_selected(scope, selection)):
        if old in (before := fields.shown(image, name)):
            if before.count(old) * len(new) > fields.LONGEST:
                raise Invalid(
                    "The text of {name} would pass {longest:,} characters.", name=image.name, longest=fields.LONGEST
                )
            plan.wish(image, name, fields.checked(name, before.replace(old, new)))
    return plan


def of_table(actor: User, file: Path | IO[bytes], origin: str) -> Plan:
    plan, scope = _start(actor)
    plan.origin = paths.segment(origin)
    wishes = table.wishes_in(file, scope)
    ids = list(wishes)
    for batch in sliced(ids, BATCH):
        for image in _loaded(known_in(scope).filter(pk__in=batch)):
            for name, (value, row) in wishes[image.pk].items():
                table.refuse_mangled(fields.shown(image, name), value, row)
                plan.wish(image, name, value)
    return plan


def _start(actor: User) -> tuple[Plan, Scope]:
    actor.require(Role.CURATOR)
    plan = Plan(revisions.current(REVISION))
    applying.catch_up()
    return plan, scope_for(actor)


def _selected(scope: Scope, selection: Selection) -> QuerySet[Image]:
    folder, words = selection.folder.replace("\\", "/").strip("/"), words_of(selection.words)
    if not (selection.images or selection.source or folder or words or selection.everything):
        raise Invalid("Say which pictures: by id, source, folder or words, or all of them.")
    if len(selection.images) > MOST_IDS or len(words) > 100:
        raise Invalid(
            "Choose by up to {most_ids:,} ids and 100 words. A table can name more pictures.", most_ids=MOST_IDS
        )
    images = scope.images().filter(paths.below(folder, "location__path"))
    if words:
        images = images.filter(words__holds=[f" {word} " for word in words])
    if selection.source:
        images = images.filter(location__source__name__iexact=selection.source)
    if selection.images:
        known = scope.images().filter(pk__in=selection.images).values_list("pk", flat=True)
        if unknown := set(selection.images) - set(known):
            raise Invalid("There is no image {unknown}.", unknown=min(unknown))
        images = images.filter(pk__in=selection.images)
    if not images.exists():
        raise Invalid("No picture fits that choice.")
    return images


def _loaded(images: QuerySet[Image]) -> Iterator[Image]:
    needed = images.select_related("location").only(*fields.LABELS, "corrections", "in_file", "location__path")
    return needed.order_by("pk").iterator(BATCH)
