"""Everything that a decision can change, as tables of cells. A decision keeps what its cells held, for the undo."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from django.db.models import F, Manager

from feedback.models import Mark, Session
from taxonomy import merges, rows
from taxonomy.decisions import binding
from taxonomy.models import Category, Dismissal, Pin, Placement, Ruling, SetAside
from taxonomy.pipeline import settling
from taxonomy.pipeline.settling import Touched

Cells = dict[str, Any]

FIELDS = "fields"  # "category:field" -> its value
PARENTS = "parents"  # "category" -> the ids of its placements
RULINGS = "rulings"  # "category:image" -> [belongs, is imported, decision] or None
PINS = "pins"  # "session" -> category or None
DISMISSALS = "dismissals"  # a proposal's key -> whether it is refused
SET_ASIDE = "set_aside"  # "user" -> whether their marks are set aside

RULING_COLUMNS = ("belongs", "is_imported", "decision_id")


def exchange(wanted: dict[str, Cells]) -> tuple[dict[str, Cells], Touched]:
    """Writes the cells. Returns what they held, and which memberships must be settled."""
    touched: Touched = {}
    return {table: _WRITERS[table](cells, touched) for table, cells in wanted.items() if cells}, touched


def _by_category(cells: Cells) -> dict[int, Cells]:
    grouped: dict[int, Cells] = defaultdict(dict)
    for key, value in cells.items():
        category, _, rest = key.partition(":")
        grouped[int(category)][rest] = value
    return grouped


def _fields(cells: Cells, touched: Touched) -> Cells:
    wanted, heirs = _by_category(cells), merges.heirs()
    before: Cells = {}
    alike, names = defaultdict(list), []
    for pk, category in Category.objects.in_bulk(list(wanted)).items():
        before |= {f"{pk}:{name}": getattr(category, name) for name in wanted[pk]}
        changes = {name: value for name, value in wanted[pk].items() if value != getattr(category, name)}
        if changes.keys() & {"verdict", "given_name", "synonyms"}:
            names += [category.name, changes.get("given_name", ""), *category.synonyms, *changes.get("synonyms", ())]
            changes["seeded_for"] = ""
        if changes.keys() & {"lock_id", "predicts"}:
            touched[pk] = None
        alike[json.dumps(changes)].append(pk)
    for values, categories in alike.items():
        for batch in rows.batches(categories):
            Category.objects.filter(pk__in=batch).update(**json.loads(values), version=F("version") + 1)
    binding.announce_labelled(names)

    regrouped = {category for merge in heirs.items() ^ merges.heirs().items() for category in merge}
    touched.update(dict.fromkeys(regrouped))
    settling.recount(regrouped)
    return before


def _parents(cells: Cells, touched: Touched) -> Cells:
    before: Cells = {child: [] for child in cells}
    for batch in rows.batches(map(int, cells)):
        placements = Placement.objects.filter(child__in=batch)
        for parent, child in placements.values_list("parent", "child"):
            before[str(child)].append(parent)
        placements.delete()
    Placement.objects.bulk_create(Placement(parent_id=p, child_id=int(child)) for child in cells for p in cells[child])
    return before


def _rulings(cells: Cells, touched: Touched) -> Cells:
    before = dict.fromkeys(cells)
    for category, wanted in _by_category(cells).items():
        images, own = np.array(sorted(map(int, wanted))), Ruling.objects.filter(category=category)
        before |= {f"{category}:{image}": rest for image, *rest in rows.about(own, images, "image", *RULING_COLUMNS)}
        rows.delete(own, (int(image) for image, ruling in wanted.items() if not ruling))
        rows.put(
            Ruling, RULING_COLUMNS, ((category, int(image), *ruling) for image, ruling in wanted.items() if ruling)
        )
        settling.touch(touched, category, images)
        # See `searches._overruled`.
        removals = [
            int(i) for i, now in wanted.items() if any(r and not r[0] for r in (now, before[f"{category}:{i}"]))
        ]
        liked = Mark.objects.filter(session__pin__category=category, value=Mark.Value.YES)
        binding.announce({session for (session,) in rows.about(liked, np.array(removals), "session")})
        Category.objects.filter(pk=category).update(seeded_for="")
    return before


def _pins(cells: Cells, touched: Touched) -> Cells:
    before: Cells = dict.fromkeys(cells)
    for batch in rows.batches(map(int, cells)):
        pins = Pin.objects.filter(pk__in=batch)
        before |= {str(pin.pk): pin.category_id for pin in pins}
        pins.delete()
    Pin.objects.bulk_create(Pin(session_id=int(session), category_id=home) for session, home in cells.items() if home)
    binding.announce(map(int, cells))
    return before


def _flags(table: Manager[Any], cells: Cells) -> Cells:
    """A row stands for True."""
    raised = set()
    for batch in rows.batches(cells):
        raised |= {str(pk) for pk in table.filter(pk__in=batch).values_list("pk", flat=True)}
        table.filter(pk__in=batch).delete()
    for key in cells:
        if cells[key]:
            table.create(pk=key)
    return {key: key in raised for key in cells}


def _set_aside(cells: Cells, touched: Touched) -> Cells:
    theirs = Session.objects.teaching().filter(user__in=[int(user) for user in cells])
    binding.announce(theirs.values_list("pk", flat=True))
    votes = Mark.objects.filter(session__in=theirs, session__poll__isnull=False)
    for category, image in votes.values_list("session__poll__category", "image"):
        settling.touch(touched, category, np.array([image]))
    return _flags(SetAside.objects, cells)


_WRITERS: dict[str, Callable[[Cells, Touched], Cells]] = {
    FIELDS: _fields,
    PARENTS: _parents,
    RULINGS: _rulings,
    PINS: _pins,
    DISMISSALS: lambda cells, _: _flags(Dismissal.objects, cells),
    SET_ASIDE: _set_aside,
}
