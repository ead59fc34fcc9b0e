"""Bringing in many categories as one decision, which adds to what is there and overrules no curator."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace

import networkx as nx
from django.db import transaction

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.text import fold_name, one_line
from taxonomy import merges, proposal_keys, queries
from taxonomy.decisions import filling, texts
from taxonomy.decisions.draft import MOST_IMAGES, Draft, checked_images
from taxonomy.models import Category, Decision, Dismissal

MOST_ENTRIES = 50_000
LONGEST_URI = 2000


@dataclass(frozen=True)
class Entry:
    key: Hashable  # how other entries of the same import name it as their parent
    name: str
    description: str = ""
    synonyms: Sequence[str] = ()
    parents: Collection[Hashable] = ()
    uri: str = ""
    images: Collection[int] = ()


@dataclass
class Outcome:
    """Entries by key. After a dry run there is no decision, and the ids of created categories mean nothing."""

    ids: dict[Hashable, int] = field(default_factory=dict)
    created: list[Hashable] = field(default_factory=list)
    updated: list[Hashable] = field(default_factory=list)
    unchanged: list[Hashable] = field(default_factory=list)
    left_out: list[Hashable] = field(default_factory=list)  # a curator rejected or deleted the category of that URI
    members: int = 0
    decision: Decision | None = None


def import_categories(actor: User, entries: Sequence[Entry], source: str, *, dry_run: bool = False) -> Outcome:
    """All or nothing, and a second time changes nothing. `source` completes "Imported 12 categories from ..."."""
    actor.require(Role.CURATOR)
    ordered = _checked(entries)
    if (count := sum(len(entry.images) for entry in ordered)) > MOST_IMAGES:
        raise Invalid(
            "That is {count:,} members, and one import can hold {most_images:,}. Import a part at a time.",
            count=count,
            most_images=MOST_IMAGES,
        )
    checked_images(actor, {image for entry in ordered for image in entry.images})
    outcome = _decide(actor, ordered, one_line(source, "The source", 500), dry_run)
    filling.finish()
    return outcome


@transaction.atomic
def _decide(actor: User, ordered: Sequence[Entry], source: str, dry_run: bool) -> Outcome:
    draft, outcome = Draft(actor), Outcome()
    dismissed = set(Dismissal.objects.values_list("key", flat=True))
    existing = _match(draft, ordered, dismissed)
    outcome.left_out = [key for key, category in existing.items() if not category.is_shown]
    new = {
        e.key: Category(given_name=e.name, description=e.description, synonyms=e.synonyms, uri=e.uri)
        for e in ordered
        if e.key not in existing
    }
    # Until its memberships are written, its cover tells who may know of a category.
    covers = {entry.key: min(entry.images, default=None) for entry in ordered}
    for entry in reversed(ordered):
        covers |= {parent: covers[parent] or covers[entry.key] for parent in entry.parents}
    for key, category in new.items():
        category.cover_id = covers[key]
    draft.add(*new.values())
    outcome.created = list(new)
    outcome.ids = {key: one.pk for key, one in existing.items() if one.is_shown} | {k: c.pk for k, c in new.items()}

    placed: dict[int, set[int]] = {}
    members: dict[int, set[int]] = defaultdict(set)
    for entry in (entry for entry in ordered if entry.key in outcome.ids):
        pk = outcome.ids[entry.key]
        parents = {outcome.ids[key] for key in entry.parents if key in outcome.ids} - {pk}
        if entry.key in new:
            draft.place(pk, parents)
            images = set(entry.images)
        else:
            category, present = existing[entry.key], placed.get(pk, set(draft.graph.pred[pk]))
            images = set(entry.images).difference(
                category.rulings.values_list("image", flat=True) if entry.images else ()
            )
            parents = {parent for parent in parents if proposal_keys.parent(pk, parent) not in dismissed}
            if changes := _additions(category, entry):
                draft.set(pk, **changes)
            if is_moved := not (category.is_placed and parents <= present):
                placed[pk] = parents | (present if category.is_placed or not parents else set())
                draft.place(pk, placed[pk])
            (outcome.updated if changes or is_moved or images else outcome.unchanged).append(entry.key)
        if images:
            draft.involved.add(pk)
            members[pk] |= images
            outcome.members += len(images)

    if dry_run:
        draft.rehearse()
    elif changed := len(outcome.created) + len(outcome.updated):
        noun = "category" if changed == 1 else "categories"
        outcome.decision = draft.commit(filling.DONE, f"Imported {changed:,} {noun} from {source}")
        filling.promise(outcome.decision, members)
    if not outcome.decision:
        transaction.set_rollback(True)
    return outcome


def _checked(entries: Sequence[Entry]) -> list[Entry]:
    """Tidied, with parents before their children."""
    if len(entries) > MOST_ENTRIES:
        raise Invalid(
            "That is {count:,} categories, and one import can hold {most_entries:,}.",
            count=len(entries),
            most_entries=MOST_ENTRIES,
        )
    by_key = {entry.key: _tidied(entry) for entry in entries}
    graph = nx.DiGraph()
    graph.add_nodes_from(by_key)
    for entry in entries:
        if strangers := [parent for parent in entry.parents if parent not in by_key]:
            raise Invalid(
                "“{name}” has the parent {strangers!r}, which is not in the import.",
                name=entry.name,
                strangers=strangers[0],
            )
        graph.add_edges_from((parent, entry.key) for parent in entry.parents)
    if not nx.is_directed_acyclic_graph(graph):
        path = [by_key[parent].name for parent, _ in nx.find_cycle(graph)]
        raise Invalid("The import has a cycle: {names}.", names=" > ".join([*path, path[0]]))
    return [by_key[key] for key in nx.topological_sort(graph)]


def _tidied(entry: Entry) -> Entry:
    try:
        name = texts.name(entry.name)
        return replace(
            entry,
            name=name,
            description=texts.description(entry.description),
            synonyms=texts.synonyms(entry.synonyms, name),
            uri=one_line(entry.uri, "The URI", LONGEST_URI, required=False),
        )
    except Invalid as error:
        raise Invalid(f"{entry.name[:60] or entry.key!r}: {error}") from error


def _match(draft: Draft, ordered: Sequence[Entry], dismissed: set[str]) -> dict[Hashable, Category]:
    """By URI, else by name. Namesakes, such as 2019/Misc and 2020/Misc, are told apart by their parents."""
    known, heirs = queries.known(draft.actor).exclude(verdict=Category.Verdict.WITHDRAWN).in_bulk(), merges.heirs()
    by_uri = {uri: known.get(heirs.get(pk, pk)) for pk, one in known.items() for uri in (one.key.urn, one.uri) if uri}
    matched = {entry.key: category for entry in ordered if (category := by_uri.get(entry.uri))}
    taken, by_name = {category.pk for category in matched.values()}, defaultdict(list)
    for category in queries.visible(draft.actor).named().order_by("pk"):
        by_name[fold_name(category.name)].append(category)
    uses = Counter(fold_name(entry.name) for entry in ordered)

    def is_in_place(category: Category, entry: Entry) -> bool:
        present = draft.graph.pred[category.pk]
        parents = [matched[key].pk for key in entry.parents if key in matched]
        was_there = any(pk in present or proposal_keys.parent(category.pk, pk) in dismissed for pk in parents)
        return was_there or not (entry.parents or present)

    for entry in (entry for entry in ordered if entry.key not in matched):
        namesakes = [c for c in by_name[fold_name(entry.name)] if c.pk not in taken and not (c.uri and entry.uri)]
        found = [category for category in namesakes if is_in_place(category, entry)]
        if not found and len(namesakes) == 1 and uses[fold_name(entry.name)] == 1:
            found = [c for c in namesakes if not (entry.parents and c.is_placed and draft.graph.pred[c.pk])]
        if found:
            matched[entry.key] = found[0]
            taken.add(found[0].pk)
    return matched


def _additions(category: Category, entry: Entry) -> dict[str, object]:
    wanted = {
        "verdict": Category.Verdict.APPROVED.value,
        "given_name": category.given_name or entry.name,
        "description": category.description or entry.description,
        "synonyms": texts.synonyms([*category.synonyms, *entry.synonyms], category.name),
        "uri": category.uri or ("" if entry.uri == category.key.urn else entry.uri),
    }
    return {name: value for name, value in wanted.items() if value != getattr(category, name)}
