"""A category of the paper's method: one vote, or the union of several that Figure 3 merged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from feedback.votes import NO, YES
from search.space import NO_IDS, Ids
from taxonomy.consensus.base import Ballot, Finding, Quorum
from taxonomy.consensus.paper.sets import majority_vote

# The paper gives no confidences. An elected member has its share of the vote, and any other this much.
UNELECTED_CONFIDENCE = 0.5


@dataclass(frozen=True, eq=False)
class Voter:
    ballot: Ballot
    positives: Ids  # its expanded positive set


@dataclass(frozen=True, eq=False)
class Category:
    clusters: Sequence[Sequence[Voter]]  # each votes on its own
    admitted: Ids = field(default_factory=NO_IDS.copy)  # by the reject filter

    @cached_property
    def voters(self) -> list[Voter]:
        return [voter for cluster in self.clusters for voter in cluster]

    @cached_property
    def anchor(self) -> str | None:
        return next((voter.ballot.anchor for voter in self.voters if voter.ballot.anchor is not None), None)

    @cached_property
    def finding(self) -> Finding:
        ballots = [voter.ballot for voter in self.voters]
        yes, no = (np.concatenate([NO_IDS, *(b.images[b.votes == vote] for b in ballots)]) for vote in (YES, NO))
        votes = [majority_vote([v.positives for v in cluster if len(v.positives)]) for cluster in self.clusters]
        members = np.unique(np.concatenate([self.admitted, *(elected for elected, _ in votes)]))
        if not len(members) and self.vouched:
            members = np.unique(yes)
        confidence = np.full(len(members), UNELECTED_CONFIDENCE, np.float32)
        for elected, shares in votes:
            np.maximum.at(confidence, np.searchsorted(members, elected), shares)
        agreeing = np.isin(yes, members).sum() + len(no) - np.isin(no, members).sum()
        agreement = float(agreeing / max(len(yes) + len(no), 1))
        return Finding(frozenset(b.id for b in ballots), members, confidence, np.isin(members, yes), agreement)

    @property
    def vouched(self) -> bool:
        return any(voter.ballot.vouched for voter in self.voters)

    def stands(self, quorum: Quorum) -> bool:
        backers = [voter.ballot.user for voter in self.voters if len(voter.positives)]
        quorate = len(backers) >= quorum.searches and len(set(backers)) >= quorum.people
        return self.vouched or (quorate and len(self.finding.members) > 0)

    def union(self, other: "Category") -> "Category":
        return Category([*self.clusters, *other.clusters], np.union1d(self.admitted, other.admitted))

    def joined_by(self, voters: Sequence[Voter]) -> "Category":
        return Category([[*self.clusters[0], *voters], *self.clusters[1:]], self.admitted)
