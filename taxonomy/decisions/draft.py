"""A decision in the making. Each is written, logged and settled the same way."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import networkx as nx
from django.utils.translation import gettext as _

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.celery import wake
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library.scope import scope_for
from taxonomy import anchors, queries, rows
from taxonomy.decisions import binding, cells, filling
from taxonomy.models import Category, Decision, Link, Placement
from taxonomy.pipeline import hierarchy, settling

MOST_IMAGES = 250_000
MOST_PARENTS = 50


class Draft:
    """Make it inside a transaction. From then on no other writer changes the taxonomy."""

    def __init__(self, actor: User) -> None:
        actor.require(Role.CURATOR)
        settling.lock()
        filling.finish()
        self.actor = actor
        self.decision = Decision.objects.create(actor_id=actor.pk)
        self.involved: set[int] = set()
        self.cells: dict[str, cells.Cells] = defaultdict(dict)

    @cached_property
    def graph(self) -> nx.DiGraph:
        """The hierarchy before this decision."""
        graph = nx.DiGraph(list(Link.objects.values_list("parent", "child")))
        graph.add_nodes_from(Category.objects.values_list("pk", flat=True))
        return graph

    def category(self, category_id: int, version: int | None = None, *, must_be_shown: bool = True) -> Category:
        category = queries.category(self.actor, category_id)
        if version is not None and version != category.version:
            raise Conflict(
                "Somebody changed “{name}” since you loaded it. Look at it again, then retry.", name=category.name
            )
        if must_be_shown and not category.is_shown:
            raise Conflict(
                "“{name}” is {status}, so it cannot be used here.", name=category.name, status=category.status_word
            )
        self.involved.add(category.pk)
        return category

    def images(self, ids: Collection[int]) -> list[int]:
        return checked_images(self.actor, ids)

    def add(self, *categories: Category) -> None:
        """Saves new categories as approved. Each takes its name as its anchor, unless another has."""
        taken = set(Category.objects.values_list("anchor", flat=True))
        for category in categories:
            if (anchor := anchors.of_label(category.given_name)) not in taken:
                category.anchor = anchor
                taken.add(anchor)
            category.verdict, category.is_placed = Category.Verdict.WITHDRAWN, True
        for category in Category.objects.bulk_create(categories):
            self.set(category.pk, verdict=Category.Verdict.APPROVED.value)

    def set(self, category: int, **fields: Any) -> None:
        self.involved.add(category)
        self.cells[cells.FIELDS] |= {f"{category}:{name}": value for name, value in fields.items()}

    def place(self, category: int, parents: Iterable[int]) -> None:
        chosen = sorted(set(parents))
        if len(chosen) > MOST_PARENTS:
            raise Invalid(
                "A category can have {most_parents} parents, and this would have {count:,}.",
                most_parents=MOST_PARENTS,
                count=len(chosen),
            )
        self.set(category, is_placed=True)
        self.involved.update(chosen)
        self.cells[cells.PARENTS][str(category)] = chosen

    def rule(self, category: int, images: Iterable[int], belongs: bool | None, *, is_imported: bool = False) -> None:
        """None takes a ruling back."""
        self.involved.add(category)
        ruling = None if belongs is None else [belongs, is_imported, self.decision.pk]
        self.cells[cells.RULINGS] |= {f"{category}:{image}": ruling for image in images}

    def dismiss(self, key: str) -> None:
        self.cells[cells.DISMISSALS][key] = True

    def rehearse(self) -> None:
        """The check that `commit` would make, without the work."""
        placed = self.cells[cells.PARENTS]
        others = [edge for edge in Placement.objects.values_list("parent", "child") if str(edge[1]) not in placed]
        refuse_cycle(self.actor, [*others, *((parent, int(child)) for child in placed for parent in placed[child])])

    def commit(self, action: str, summary: str) -> Decision:
        decision = self.decision
        binding.bind(self.involved)
        decision.action, decision.summary = action, summary
        decision.before, touched = cells.exchange(self.cells)
        decision.save()
        for batch in rows.batches(self.involved):
            decision.categories.add(*batch)
        changes = {table: own for table, own in self.cells.items() if table != cells.RULINGS}
        log.record(self.actor, f"decision.{action}", decision, summary=summary, **changes)
        conclude(self.actor, touched)
        return decision


def checked_images(actor: User, ids: Collection[int]) -> list[int]:
    """Refuses any that the curator cannot see."""
    wanted, scope = sorted(set(ids)), scope_for(actor)
    if len(wanted) > MOST_IMAGES:
        raise Invalid(
            "That is {count:,} images, and one decision can hold {most_images:,}.",
            count=len(wanted),
            most_images=MOST_IMAGES,
        )
    for batch in rows.batches(wanted):
        if unknown := set(batch).difference(scope.images().filter(pk__in=batch).values_list("pk", flat=True)):
            raise NotFound("There is no image {unknown}.", unknown=min(unknown))
    return wanted


def conclude(actor: User, touched: settling.Touched) -> None:
    """Checks the decisions as they now stand, and makes them show."""
    refuse_cycle(actor, Placement.objects.values_list("parent", "child"))
    shown = Category.objects.shown()
    if Placement.objects.exclude(parent__in=shown, child__in=shown).exists():
        raise Conflict("That would put a category under one that is gone. Undo the later decisions about them first.")
    settling.settle_soon(settling.relink(touched))
    wake("taxonomy.tasks.update")


def refuse_cycle(actor: User, edges: Iterable[hierarchy.Edge]) -> None:
    if cycle := hierarchy.cycle_in(edges):
        names = {category.pk: category.name for category in queries.known(actor).filter(pk__in=cycle)}
        raise Conflict(
            "That would make a cycle: {names}.", names=" > ".join(names.get(pk, _("(hidden)")) for pk in cycle)
        )


def counted(images: Collection[int]) -> str:
    return f"{len(images):,} picture{'' if len(images) == 1 else 's'}"
