"""The review queue. It is worked out from the present state each time, less what curators have refused."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict
from cbvir.library.scope import Scope, scope_for
from cbvir.text import fold_name
from taxonomy import proposal_keys, queries
from taxonomy.models import Category, Dismissal, Hint, Membership
from taxonomy.pipeline import settling

DOUBTFUL_AT_ONCE = 12
GUESSED_NAME = 0.5  # the chance that a category is the one whose name the model or its keywords gave it
PEOPLES_WORDS = (Category.NameSource.LABEL, Category.NameSource.WORDING)


@dataclass(frozen=True)
class Proposal:
    key: str
    category: Category
    value: float  # about how many pictures the answer settles, weighted by how likely it is to be a yes
    other: Category | None = None  # the parent, or the category to merge into
    overlap: float | None = None

    @property
    def kind(self) -> str:
        return self.key.partition("-")[0]

    @property
    def name(self) -> str:
        """The name that a yes would give, where it gives one."""
        names = {"new": self.category.name, "name": self.category.suggested_name, "split": f"{self.category.name} 2"}
        return names.get(self.kind, "")

    @property
    def question(self) -> str:
        return {
            "new": _("Is “{category}” a category?"),
            "merge": _("Merge “{category}” into “{other}”?"),
            "split": _("Split “{category}” in two?"),
            "parent": _("Put “{category}” under “{other}”?"),
            "name": _("Rename “{category}” to “{name}”?"),
            "members": _("Do these belong in “{category}”?"),
        }[self.kind].format(category=self.category, other=self.other, name=self.name)


def queue(actor: User) -> list[Proposal]:
    """Most valuable first."""
    actor.require(Role.CURATOR)
    state = _State(actor)
    offered = sorted((one for one in state.merges() if one.key not in state.refused), key=lambda one: one.value)
    merges = {proposal.category.pk: proposal for proposal in offered}  # the likeliest for each, and the next after a no
    # Whether a newcomer is a category that exists already comes before whether it is a category at all.
    new = [proposal for proposal in state.new() if proposal.category.pk not in merges]
    every = [*merges.values(), *new, *state.splits(), *state.parents(), *state.names(), *state.members()]
    return sorted((one for one in every if one.key not in state.refused), key=lambda one: (-one.value, one.key))


def find(actor: User, key: str) -> Proposal:
    if found := next((proposal for proposal in queue(actor) if proposal.key == key), None):
        return found
    raise Conflict("That proposal is not in the queue: it has been answered, or the marks have changed.")


def doubtful(scope: Scope) -> QuerySet[Membership]:
    return queries.memberships_in(scope).filter(queries.SELECTIONS["doubtful"])


class _State:
    def __init__(self, actor: User) -> None:
        self.scope = scope_for(actor)
        self.categories = queries.visible(actor).defer("description").in_bulk()
        self.refused = set(Dismissal.objects.values_list("key", flat=True))
        self.sizes = defaultdict(int, Membership.objects.values_list("category").annotate(Count("pk")))
        self.graph = nx.DiGraph(queries.links())
        self.graph.add_nodes_from(self.categories)

    def are_related(self, one: int, other: int) -> bool:
        return nx.has_path(self.graph, one, other) or nx.has_path(self.graph, other, one)

    def new(self) -> Iterator[Proposal]:
        for pk, category in self.categories.items():
            if not category.verdict:
                backing = category.agreement * math.log2(2 + category.people)
                yield Proposal(proposal_keys.new(pk), category, self.sizes[pk] * backing)

    def merges(self) -> Iterator[Proposal]:
        """Of categories with much the same members, and of a crowd's category that goes by another's name."""
        called = defaultdict(list)
        for pk, category in self.categories.items():
            for name in {fold_name(name) for name in (category.given_name, *category.synonyms) if name}:
                called[name].append(pk)
        pairs: list[tuple[int, int, float | None]] = [
            (pk, other, None)
            for pk, category in self.categories.items()
            if not category.given_name
            for other in called.get(fold_name(category.name), ())
        ]
        pairs += Hint.objects.exclude(other=None).values_list("category", "other", "strength")
        for *pair, overlap in pairs:
            both = [self.categories[pk] for pk in set(pair) if pk in self.categories]
            if len(both) == 2 and not any(one.is_locked for one in both) and not self.are_related(*pair):
                lesser, greater = sorted(both, key=lambda c: (bool(c.verdict), bool(c.given_name), c.people, -c.pk))
                value = (
                    2
                    * self.sizes[lesser.pk]
                    * (overlap or (1 if lesser.name_source in PEOPLES_WORDS else GUESSED_NAME))
                )
                yield Proposal(proposal_keys.merge(*pair), lesser, value, greater, overlap)

    def splits(self) -> Iterator[Proposal]:
        for hint in Hint.objects.filter(other=None):
            category = self.categories.get(hint.category_id)
            if category and category.is_examined and not category.is_locked:
                yield Proposal(proposal_keys.split(category.pk), category, 2 * len(hint.images) * hint.strength)

    def parents(self) -> Iterator[Proposal]:
        for parent, child in settling.wished_links():
            if {parent, child} <= self.categories.keys() and not self.are_related(parent, child):
                below, above = self.categories[child], self.categories[parent]
                if below.is_placed:
                    yield Proposal(proposal_keys.parent(child, parent), below, self.sizes[child] / 2, above)

    def names(self) -> Iterator[Proposal]:
        for pk, category in self.categories.items():
            known = {fold_name(name) for name in (category.given_name, *category.synonyms)}
            is_wished = category.given_name and category.is_backed and category.name_source in PEOPLES_WORDS
            if is_wished and fold_name(category.suggested_name) not in known:
                yield Proposal(proposal_keys.name(pk, category.suggested_name), category, self.sizes[pk] / 4)

    def members(self) -> Iterator[Proposal]:
        for pk, count in doubtful(self.scope).values_list("category").annotate(Count("pk")):
            if (category := self.categories.get(pk)) and category.verdict and not category.is_locked:
                yield Proposal(proposal_keys.members(pk), category, min(count, DOUBTFUL_AT_ONCE) / 2)
