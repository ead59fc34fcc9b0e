"""Everything that a decision can change, as tables of cells. A decision keeps what its cells held, for the undo."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from django.db.models import Exists, F, Manager, OuterRef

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
    Category.objects.filter(pk__in=regrouped).update(seeded_for="")  # a term that gains members loses its seeds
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
    before, grouped = dict.fromkeys(cells), _by_category(cells)
    ruled: set[int] = set()
    for batch in rows.batches(grouped):
        categories = Category.objects.filter(pk__in=batch)
        categories.update(seeded_for="")
        ruled.update(
            categories.filter(Exists(Ruling.objects.filter(category=OuterRef("pk")))).values_list("pk", flat=True)
        )
    for category, wanted in grouped.items():
        settling.touch(touched, category, images := np.array(sorted(map(int, wanted))))
        if category in ruled:
            own = Ruling.objects.filter(category=category)
            before |= {
                f"{category}:{image}": rest for image, *rest in rows.about(own, images, "image", *RULING_COLUMNS)
            }
            rows.delete(own, (int(image) for image, ruling in wanted.items() if not ruling))
        # A removal changes what the searches that said yes teach: see `searches.changed_since`.
        if removals := [int(i) for i in wanted if _is_removal(wanted[i]) or _is_removal(before[f"{category}:{i}"])]:
            liked = Mark.objects.filter(session__pin__category=category, value=Mark.Value.YES)
            binding.announce({session for (session,) in rows.about(liked, np.array(removals), "session")})
    rulings = (
        (pk, int(image), *ruling) for pk, wanted in grouped.items() for image, ruling in wanted.items() if ruling
    )
    rows.put(Ruling, RULING_COLUMNS, rulings)
    return before


def _is_removal(ruling: list[Any] | None) -> bool:
    return ruling is not None and not ruling[0]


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
