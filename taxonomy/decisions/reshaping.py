"""Merging and splitting categories, and taking one out of the hierarchy."""

from collections import Counter
from collections.abc import Collection

import networkx as nx
import numpy as np
from django.db import transaction
from django.db.models import Q

from cbvir.accounts.models import User
from cbvir.errors import Conflict, Invalid
from feedback.models import Mark
from taxonomy import proposal_keys, standings
from taxonomy.decisions import cells, texts
from taxonomy.decisions.draft import Draft, counted
from taxonomy.models import Category, Decision, Placement
from taxonomy.pipeline import memberships


def take_out(draft: Draft, category: Category, heir: int | None = None) -> None:
    """Its placed children go to the heir, or up to its parents if there is none or they are above the heir."""
    graph = draft.graph
    above_heir = {heir, *nx.ancestors(graph, heir)} if heir else set()
    for child in Placement.objects.filter(parent=category).values_list("child", flat=True):
        instead = {heir} if heir and child not in above_heir else set(graph.pred[category.pk])
        draft.place(child, set(graph.pred[child]) - {category.pk} | instead)
    draft.place(category.pk, [])
    draft.set(category.pk, is_placed=False)


@transaction.atomic
def merge(actor: User, category_id: int, into: int, *, version: int | None = None) -> Decision:
    """The other keeps its name and place, and gains the members, the children and the names as synonyms."""
    draft = Draft(actor)
    merged, heir = draft.category(category_id, version), draft.category(into)
    if merged == heir:
        raise Invalid("A category cannot be merged into itself.")
    for one in (merged, heir):
        if one.is_locked:
            raise Conflict("“{name}” is locked. Unlock it first.", name=one.name)
    take_out(draft, merged, heir.pk)
    draft.set(merged.pk, verdict=Category.Verdict.MERGED.value, merged_into_id=heir.pk)
    chosen_name = [merged.name] if Category.objects.named().filter(pk=merged.pk).exists() else []
    if (synonyms := texts.synonyms([*heir.synonyms, *chosen_name, *merged.synonyms], heir.name)) != heir.synonyms:
        draft.set(heir.pk, synonyms=synonyms)

    # What did not belong to the one may well belong to the other, so a removal is not carried over to a member.
    held = set(heir.memberships.values_list("image", flat=True))
    ruled = dict(heir.rulings.values_list("image", "belongs"))
    for image, *ruling in merged.rulings.values_list("image", *cells.RULING_COLUMNS):
        if not ruled.get(image) if ruling[0] else image not in held and image not in ruled:
            draft.cells[cells.RULINGS][f"{heir.pk}:{image}"] = ruling
    return draft.commit("merged", f"Merged “{merged.name}” into “{heir.name}”")


@transaction.atomic
def split(actor: User, category_id: int, images: Collection[int], name: str, *, version: int | None = None) -> Category:
    """Moves members to a new category beside it. The searches that were mostly after them go along."""
    draft = Draft(actor)
    source, moved = draft.category(category_id, version), draft.images(images)
    held = memberships.stored(source.pk)["image"]
    if len(strangers := np.setdiff1d(moved, held)):
        raise Invalid("Image {strangers} is not in “{name}”.", strangers=strangers[0], name=source.name)
    if not 0 < len(moved) < len(held):
        raise Invalid("Choose some of its pictures to split off, but not all.")
    draft.add(part := Category(given_name=texts.free_name(actor, name)))
    draft.place(part.pk, draft.graph.pred[source.pk])
    draft.rule(part.pk, moved, True)
    draft.rule(source.pk, moved, False)
    draft.dismiss(proposal_keys.merge(source.pk, part.pk))
    draft.cells[cells.PINS] = dict.fromkeys(map(str, _sessions_after(source, set(moved))), part.pk)
    draft.commit("split", f"Split “{part.name}” off “{source.name}”, with {counted(moved)}")
    return Category.objects.get(pk=part.pk)


def _sessions_after(category: Category, images: set[int]) -> list[int]:
    asked_about_it = Q(session__pin__is_lasting=True) | Q(session__poll__isnull=False) | ~Q(session__question="")
    liked = standings.marks_on(category).filter(value=Mark.Value.YES).exclude(asked_about_it)
    leaning: Counter[int] = Counter()
    for session, image in liked.values_list("session", "image"):
        leaning[session] += 1 if image in images else -1
    return [session for session, balance in leaning.items() if balance > 0]
