"""Writes what a consensus found. `settling` then applies the curators' decisions to it."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from django.db import transaction
from django.utils import timezone
from more_itertools import chunked

from search.space import Space
from taxonomy import members, rows
from taxonomy.consensus.base import Consensus, Finding
from taxonomy.members import Members
from taxonomy.models import Backing, Category, Contributor, CrowdLink, MemberSet, Membership
from taxonomy.naming import evidence
from taxonomy.pipeline import drift, identity, memberships, settling
from taxonomy.pipeline.hierarchy import Edge
from taxonomy.pipeline.searches import Search

Findings = tuple[Finding, ...]  # several where a one-of label is also a crowd's category


@dataclass(frozen=True)
class Layout:
    """Where a consensus goes. Categories are by id."""

    categories: dict[int, Category]
    findings: dict[int, Findings]
    backed: set[int]
    links: set[Edge]


@dataclass
class Publisher:
    """Remembers what it wrote, so that an update writes only the categories that it touched."""

    backing: dict[int, frozenset[int]] = field(default_factory=dict)
    _written: dict[int, Findings] = field(default_factory=dict)  # findings compare by identity
    _repeats: set[tuple[Finding, frozenset[int]]] = field(default_factory=set)

    @classmethod
    def from_database(cls) -> "Publisher":
        sessions = defaultdict(set)
        for category, session in Backing.objects.values_list("category", "session").iterator():
            sessions[category].add(session)
        found = MemberSet.objects.filter(kind=MemberSet.Kind.FOUND).values_list("category", flat=True)
        return cls({category: frozenset(own) for category, own in sessions.items()}, dict.fromkeys(found, ()))

    def lay_out(self, consensus: Consensus, searches: Mapping[int, Search], fade_days: int) -> Layout:
        """A new category gets its row here, hidden until `publish`."""
        categories = Category.objects.exclude(verdict=Category.Verdict.WITHDRAWN).defer("description").in_bulk()
        anchors = [
            min({searches[s].ballot.anchor or "" for s in f.ballots} - {""}, default="") for f in consensus.findings
        ]
        ids = self._identify(consensus, anchors, categories)
        findings: dict[int, Findings] = {}
        for pk, finding in zip(ids, consensus.findings, strict=True):
            findings[pk] = (*findings.get(pk, ()), finding)

        last_activity = min(timezone.now(), max((search.time for search in searches.values()), default=timezone.now()))
        fresh = {
            pk
            for pk, own in findings.items()
            if categories[pk].is_kept
            or not drift.is_stale(_searches(own, searches), categories[pk].created, last_activity, fade_days)
        }
        anchored = {pk for pk, anchor in zip(ids, anchors, strict=True) if anchor}
        arriving = {pk: findings[pk][0] for pk in fresh - anchored if categories[pk].status == "faded"}
        links = {(ids[parent], ids[child]) for parent, child in consensus.links}
        return Layout(categories, findings, fresh - self._refused_before(arriving), links)

    def assume_written(self, layout: Layout) -> None:
        self._written |= {pk: own for pk, own in layout.findings.items() if pk in self._written}

    def stage(self, layout: Layout, searches: Mapping[int, Search], space: Space) -> None:
        changed = {pk: own for pk, own in layout.findings.items() if self._written.get(pk) != own}
        # A refused category keeps its members, by which it is known if it comes back.
        lost = self._written.keys() - layout.findings.keys() - _refused()
        found = {pk: _members(changed.get(pk, ())) for pk in sorted({*changed, *lost})}
        settling.store(MemberSet.Kind.FOUND, found.items())

        common = evidence.Common()
        for batch in chunked(found, settling.MOST_CATEGORIES):
            with transaction.atomic():
                settling.lock()
                for pk, category in Category.objects.in_bulk(batch).items():
                    if own := changed.get(pk):
                        self._describe(category, own, found[pk], _searches(own, searches), space, common)
                    elif category.is_kept:  # any other keeps its sessions, to be known by if it is found again
                        self._back(pk, frozenset())
                settling.recount(batch)
                Category.objects.filter(pk__in=batch).update(seeded_for="", is_examined=False)
        self._written = {pk: own for pk, own in self._written.items() if pk not in lost} | changed

    def publish(self, layout: Layout, trust: Mapping[int, float]) -> None:
        """Inside the transaction that records the progress."""
        settling.lock()
        backed = set(Category.objects.filter(is_backed=True).values_list("pk", flat=True))
        for is_backed, turned in ((False, backed - layout.backed), (True, layout.backed - backed)):
            for batch in rows.batches(turned):
                Category.objects.filter(pk__in=batch).update(is_backed=is_backed)
        links = {(parent, child): pk for pk, parent, child in CrowdLink.objects.values_list("pk", "parent", "child")}
        for batch in rows.batches(pk for edge, pk in links.items() if edge not in layout.links):
            CrowdLink.objects.filter(pk__in=batch).delete()
        CrowdLink.objects.bulk_create(CrowdLink(parent_id=p, child_id=c) for p, c in layout.links - set(links))
        if backed != layout.backed or set(links) != layout.links:
            settling.settle(settling.relink())

        stored = dict(Contributor.objects.values_list("user", "trust"))
        moved = [Contributor(user_id=u, trust=round(t, 2)) for u, t in trust.items() if round(t, 2) != stored.get(u)]
        Contributor.objects.bulk_update(moved, ["trust"])

    def _identify(self, consensus: Consensus, anchors: list[str], categories: dict[int, Category]) -> list[int]:
        carried = set(anchors)
        matches = identity.match(
            [(anchor, finding.ballots) for anchor, finding in zip(anchors, consensus.findings, strict=True)],
            # A decision that came during this update has given an anchor that the findings do not carry yet.
            {
                pk: (c.anchor if _is_settled(c, carried) else "", self.backing.get(pk, frozenset()))
                for pk, c in categories.items()
            },
        )
        ids = []
        with transaction.atomic():
            settling.lock()
            by_anchor = dict(Category.objects.exclude(anchor="").values_list("anchor", "pk"))
            for anchor, match in zip(anchors, matches, strict=True):
                pk = by_anchor.get(anchor) or match or Category.objects.create().pk
                if pk not in categories:
                    categories[pk] = Category.objects.get(pk=pk)
                if anchor and anchor not in by_anchor:
                    Category.objects.filter(pk=pk, anchor="").update(anchor=anchor)
                    by_anchor[anchor] = pk
                ids.append(pk)
        return ids

    def _refused_before(self, arriving: Mapping[int, Finding]) -> set[int]:
        """Those that are a rejected or deleted category over again."""
        refused, members_of = _refused(), functools.cache(lambda pk: memberships.stored(pk)["image"])
        self._repeats = {
            (finding, refused)
            for finding in arriving.values()
            if (finding, refused) in self._repeats
            or any(identity.repeats(finding.members, members_of(pk)) for pk in refused)
        }
        return {pk for pk, finding in arriving.items() if (finding, refused) in self._repeats}

    def _describe(
        self,
        category: Category,
        findings: Findings,
        found: Members,
        searches: list[Search],
        space: Space,
        common: evidence.Common,
    ) -> None:
        self._back(category.pk, frozenset(search.ballot.id for search in searches))
        Category.objects.filter(pk=category.pk).update(
            agreement=min(finding.agreement for finding in findings),
            predictable=any(finding.predictable for finding in findings),
            interest=drift.interest(searches, timezone.now()),
            cover=members.cover(found, space) or category.cover_id,
            **evidence.suggest(category, found["image"], common),
        )

    def _back(self, category: int, sessions: frozenset[int]) -> None:
        before = self.backing.get(category, frozenset())
        for batch in rows.batches(before - sessions):
            Backing.objects.filter(category=category, session__in=batch).delete()
        Backing.objects.bulk_create(Backing(category_id=category, session_id=session) for session in sessions - before)
        self.backing[category] = sessions


def _refused() -> frozenset[int]:
    return frozenset(Category.objects.refused().values_list("pk", flat=True))


def _is_settled(category: Category, carried: set[str]) -> bool:
    return category.anchor in carried or category.anchor.startswith("label:")


def _searches(findings: Findings, searches: Mapping[int, Search]) -> list[Search]:
    return [searches[session] for session in sorted({s for finding in findings for s in finding.ballots})]


def _members(findings: Findings) -> Members:
    voted, predicted = Membership.Origin.VOTED, Membership.Origin.PREDICTED
    return members.union(members.of(f.members, f.confidence, np.where(f.voted, voted, predicted)) for f in findings)
