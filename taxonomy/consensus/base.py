"""What a consensus method is given and what it returns."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from feedback.votes import Votes
from search.space import Ids, Mask, Space, Vectors


@dataclass(frozen=True, eq=False)
class Ballot:
    """The standing marks of one search. Every image is in the method's space, once."""

    id: int
    user: int
    images: Ids
    votes: Votes
    prompted: Mask  # shown because a category held it, so a yes is weaker evidence for that category
    anchor: str | None = None  # ballots with one anchor belong together, and never with another anchor's
    vouched: bool = False  # somebody saved its category or decided on it, which then needs no quorum
    query: Hashable = None  # what it started from: the same marks after another query are no mere repeat
    saved: bool = False  # its owner proposed it as a category, so its marks count in full whatever their trust


@dataclass(frozen=True)
class Quorum:
    """How much trusted backing a category needs before it is proposed."""

    searches: int = 3
    people: int = 3


@dataclass(frozen=True, eq=False)
class Finding:
    """One category as the marks have it. Members of its descendants may or may not be repeated here."""

    ballots: frozenset[int]
    members: Ids
    confidence: Vectors  # for each member, the probability that it belongs
    voted: Mask  # for each member: somebody said yes, as against a prediction from its looks
    agreement: float  # the share of its ballots' yes and no marks that agree with the members
    predictable: bool = True  # whether looks predict it; if not, it has voted members only


@dataclass(frozen=True)
class Consensus:
    """A finding that a call did not touch is the same object as before, so only the others are written."""

    findings: Sequence[Finding]
    links: Sequence[tuple[int, int]]  # (parent, child) positions in `findings`: acyclic and transitively reduced
    trust: Mapping[int, float]  # user -> 0 (ignored) to 1


@dataclass(frozen=True)
class Change:
    """What happened since the last call."""

    ballots: Sequence[Ballot] = ()  # new, or replacing the one with the same id
    withdrawn: Collection[int] = ()  # ballot ids


class Method(Protocol):
    """Keeps its working state in memory between calls. `rebuild` or `restore` comes first.

    The space may have gained or lost images, and its mean may have moved, since the last call: images that are new
    go through each finding's reject filter.
    """

    def rebuild(self, ballots: Sequence[Ballot], space: Space, quorum: Quorum) -> Consensus:
        """From nothing. The same input gives the same result."""

    def restore(
        self, ballots: Sequence[Ballot], groups: Sequence[frozenset[int]], space: Space, quorum: Quorum
    ) -> Consensus:
        """After a restart: starts from the last findings' `ballots`, which may be a little out of date."""

    def update(self, change: Change, space: Space, quorum: Quorum) -> Consensus:
        """Recomputes only what the change touches."""
