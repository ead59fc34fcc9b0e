"""Writes a consensus to the database, under the curators' decisions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import networkx as nx
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from search.space import Space
from taxonomy.consensus.base import Consensus, Finding
from taxonomy.models import Backing, Category, Contributor, Link, Membership
from taxonomy.naming import evidence
from taxonomy.pipeline import drift, hierarchy, identity, memberships
from taxonomy.pipeline.memberships import Members
from taxonomy.pipeline.searches import Search

DERIVED = (
    "suggested_name",
    "name_source",
    "named_at_size",
    "cover",
    "people",
    "searches",
    "agreement",
    "predictable",
    "interest",
)


@dataclass(frozen=True)
class Layout:
    """Where a consensus goes. Categories are by id."""

    categories: dict[int, Category]
    findings: dict[int, tuple[Finding, ...]]  # several where a one-of label is also a crowd's category
    backed: set[int]
    graph: nx.DiGraph

    def contents(self, category: int) -> tuple[object, ...]:
        """Equal from one update to the next if the category's members are. Findings compare by identity."""
        below = sorted(nx.descendants(self.graph, category)) if category in self.graph else []
        return tuple((one, self.findings.get(one)) for one in (category, *below))


@dataclass
class Publisher:
    """Remembers what it wrote, so that an update writes only the categories that it touched."""

    backing: dict[int, frozenset[int]] = field(default_factory=dict)
    _written: dict[int, tuple[object, ...]] = field(default_factory=dict)

    @classmethod
    def from_database(cls) -> "Publisher":
        sessions = defaultdict(set)
        for category, session in Backing.objects.values_list("category", "session").iterator():
            sessions[category].add(session)
        return cls({category: frozenset(own) for category, own in sessions.items()})

    def lay_out(self, consensus: Consensus, searches: Mapping[int, Search], fade_days: int) -> Layout:
        """A new category gets its row here, hidden until `publish`."""
        categories = Category.objects.in_bulk()
        ids = self._identify(consensus, searches, categories)
        findings: dict[int, tuple[Finding, ...]] = {}
        for pk, finding in zip(ids, consensus.findings, strict=True):
            findings[pk] = (*findings.get(pk, ()), finding)

        last_activity = min(timezone.now(), max((search.time for search in searches.values()), default=timezone.now()))
        rejected = [Members.stored(pk).ids for pk, c in categories.items() if c.verdict == Category.Verdict.REJECTED]
        backed = {
            pk
            for pk, own in findings.items()
            if not drift.is_stale(_searches(own, searches), categories[pk].created, last_activity, fade_days)
            and (categories[pk].anchor or not any(identity.repeats(own[0].members, members) for members in rejected))
        }
        for category in categories.values():
            category.is_backed = category.pk in backed
        shown = {pk for pk, category in categories.items() if category.status in ("proposed", "approved")}
        # A decided category whose marks are gone keeps its members and its place.
        kept = Q(parent__in=shown - set(findings)) | Q(child__in=shown - set(findings))
        found = [(ids[parent], ids[child]) for parent, child in consensus.links]
        graph = hierarchy.arrange(shown, found, Link.objects.filter(kept).values_list("parent", "child"))
        return Layout(categories, findings, backed, graph)

    def assume_written(self, layout: Layout) -> None:
        self._written = {pk: layout.contents(pk) for pk in layout.graph if layout.categories[pk].people}

    def stage(self, layout: Layout, searches: Mapping[int, Search], space: Space) -> None:
        contents = {pk: layout.contents(pk) for pk in {*layout.graph, *layout.findings}}
        keywords = evidence.KeywordNames()
        for pk in sorted(contents):
            if self._written.get(pk) != contents[pk]:
                below = nx.descendants(layout.graph, pk) if pk in layout.graph else ()
                members = memberships.union([_own(layout, pk), *(_own(layout, one).inherited() for one in below)])
                memberships.write(pk, members)
                if own := layout.findings.get(pk):
                    self._describe(layout.categories[pk], own, members, _searches(own, searches), space, keywords)
        self._written = contents

    def publish(self, layout: Layout, trust: Mapping[int, float]) -> None:
        """Inside the transaction that records the progress."""
        Category.objects.filter(is_backed=True).exclude(pk__in=layout.backed).update(is_backed=False)
        Category.objects.filter(is_backed=False, pk__in=layout.backed).update(is_backed=True)
        links = {(parent, child): pk for pk, parent, child in Link.objects.values_list("pk", "parent", "child")}
        Link.objects.filter(pk__in=[pk for edge, pk in links.items() if edge not in layout.graph.edges]).delete()
        Link.objects.bulk_create(Link(parent_id=p, child_id=c) for p, c in layout.graph.edges if (p, c) not in links)
        stored = dict(Contributor.objects.values_list("user", "trust"))
        moved = [Contributor(user_id=u, trust=round(t, 2)) for u, t in trust.items() if round(t, 2) != stored.get(u)]
        Contributor.objects.bulk_update(moved, ["trust"])

    def _identify(
        self, consensus: Consensus, searches: Mapping[int, Search], categories: dict[int, Category]
    ) -> list[int]:
        anchors = [
            min({searches[s].ballot.anchor or "" for s in f.ballots} - {""}, default="") for f in consensus.findings
        ]
        matches = identity.match(
            [(anchor, finding.ballots) for anchor, finding in zip(anchors, consensus.findings, strict=True)],
            # A decision that came during this update has given an anchor that the findings do not carry yet.
            {
                pk: (c.anchor if _is_settled(c, anchors) else "", self.backing.get(pk, frozenset()))
                for pk, c in categories.items()
            },
        )
        ids, by_anchor = [], {category.anchor: pk for pk, category in categories.items() if category.anchor}
        with transaction.atomic():
            for anchor, match in zip(anchors, matches, strict=True):
                pk = by_anchor.get(anchor) or match
                category = categories[pk] if pk else Category.objects.create()
                if anchor and not category.anchor:
                    Category.objects.filter(pk=category.pk, anchor="").update(anchor=anchor)
                    category.anchor, by_anchor[anchor] = anchor, category.pk
                categories[category.pk] = category
                ids.append(category.pk)
        return ids

    @transaction.atomic
    def _describe(
        self,
        category: Category,
        findings: tuple[Finding, ...],
        members: Members,
        searches: list[Search],
        space: Space,
        keywords: evidence.KeywordNames,
    ) -> None:
        category.people, category.searches = len({search.ballot.user for search in searches}), len(searches)
        category.agreement = min(finding.agreement for finding in findings)
        category.predictable = any(finding.predictable for finding in findings)
        category.interest = drift.interest(searches, timezone.now())
        category.cover_id = memberships.cover(members, space)
        evidence.suggest(category, searches, members.ids, keywords)
        category.save(update_fields=DERIVED)

        sessions, before = frozenset(s.ballot.id for s in searches), self.backing.get(category.pk, frozenset())
        Backing.objects.filter(category=category, session__in=before - sessions).delete()
        Backing.objects.bulk_create(Backing(category=category, session_id=session) for session in sessions - before)
        self.backing[category.pk] = sessions


def _is_settled(category: Category, anchors: list[str]) -> bool:
    return category.anchor in anchors or category.anchor.startswith("label:")


def _searches(findings: tuple[Finding, ...], searches: Mapping[int, Search]) -> list[Search]:
    return [searches[session] for session in sorted({s for finding in findings for s in finding.ballots})]


def _own(layout: Layout, category: int) -> Members:
    if category in layout.findings:
        return memberships.union([Members.of(finding) for finding in layout.findings[category]])
    return Members.stored(category, ~Q(origin=Membership.Origin.INHERITED))
