"""Runs the paper's stages in order and keeps the structure between calls."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from search.space import NO_IDS, Space
from taxonomy.consensus.base import Ballot, Change, Consensus, Quorum
from taxonomy.consensus.paper.category import Category, Voter
from taxonomy.consensus.paper.grouping import group_sets
from taxonomy.consensus.paper.sets import positive_set, reject_filter
from taxonomy.consensus.paper.structure import ancestry, heavily_overlap, overlaps, parent_links

# In a larger library, positive sets are compared on a random sample of this many images.
COMPARED_IMAGES = 4096


class PaperMethod:
    """A `Method` that trusts everybody alike. Ballots wait until enough of them cluster to meet the quorum."""

    def __init__(self, t1: float = 0.3, t2: float = 0.7) -> None:
        if not 0 < t1 < t2 < 1:
            raise ValueError(f"The thresholds must satisfy 0 < T1 < T2 < 1, not T1 = {t1} and T2 = {t2}.")
        self._t1, self._t2 = t1, t2
        self._categories: list[Category] = []
        self._waiting: dict[int, Voter] = {}
        self._images = NO_IDS

    def rebuild(self, ballots: Sequence[Ballot], space: Space, quorum: Quorum) -> Consensus:
        return self.restore(ballots, (), space, quorum)

    def restore(
        self, ballots: Sequence[Ballot], groups: Sequence[frozenset[int]], space: Space, quorum: Quorum
    ) -> Consensus:
        self._categories, self._images = [], space.ids
        self._waiting = {ballot.id: Voter(ballot, positive_set(ballot, space)) for ballot in ballots}
        for group in groups:
            self._offer([self._waiting[key] for key in sorted(group & self._waiting.keys())], quorum)
        return self._settle(space, quorum)

    def update(self, change: Change, space: Space, quorum: Quorum) -> Consensus:
        fresh = {ballot.id: Voter(ballot, positive_set(ballot, space)) for ballot in change.ballots}
        gone = {*change.withdrawn}

        def revised(voter: Voter) -> Voter | None:
            """A search that goes on keeps its place, unless its anchor changed."""
            key = voter.ballot.id
            if key in gone or (key in fresh and fresh[key].ballot.anchor != voter.ballot.anchor):
                return None
            return fresh.pop(key, voter)

        self._revise(revised)
        self._waiting |= {key: voter for key, voter in fresh.items() if key not in gone}
        self._follow(space)
        for category in [category for category in self._categories if not category.stands(quorum)]:
            self._categories.remove(category)
            self._waiting |= {voter.ballot.id: voter for voter in category.voters}
        return self._settle(space, quorum)

    def _revise(self, revised: Callable[[Voter], Voter | None]) -> None:
        """Replaces or drops voters. A category whose voters are all unchanged stays the same object."""
        self._waiting = {key: new for key, voter in self._waiting.items() if (new := revised(voter))}
        for place, category in enumerate(self._categories):
            clusters = [[new for voter in cluster if (new := revised(voter))] for cluster in category.clusters]
            if clusters != category.clusters:
                self._categories[place] = Category([cluster for cluster in clusters if cluster], category.admitted)

    def _follow(self, space: Space) -> None:
        """Forgets the images that left, and puts the new ones through every category's reject filter."""
        if np.array_equal(space.ids, self._images):
            return
        newcomers, self._images = np.setdiff1d(space.ids, self._images), space.ids
        self._revise(lambda voter: _within(voter, space))
        for place, category in enumerate(self._categories):
            members, kept = category.finding.members, category.admitted[space.holds(category.admitted)]
            admitted = np.union1d(kept, reject_filter(members[space.holds(members)], newcomers, space))
            if not np.array_equal(admitted, category.admitted):
                self._categories[place] = replace(category, admitted=admitted)

    def _settle(self, space: Space, quorum: Quorum) -> Consensus:
        """Clusters the waiting ballots into new categories, and links the whole structure."""
        voters = [v for _, v in sorted(self._waiting.items()) if len(v.positives) or v.ballot.vouched]
        sample = space.sample(COMPARED_IMAGES, np.random.default_rng(0))
        groups = group_sets([voter.positives[np.isin(voter.positives, sample)] for voter in voters])
        for cluster in _respect_anchors([[voters[place] for place in group] for group in groups]):
            self._offer(cluster, quorum)

        findings = [category.finding for category in self._categories]
        links = parent_links(ancestry(overlaps([finding.members for finding in findings]), self._t1, self._t2))
        everybody = [*self._waiting.values(), *(voter for category in self._categories for voter in category.voters)]
        return Consensus(findings, links, {voter.ballot.user: 1.0 for voter in everybody})

    def _offer(self, voters: Sequence[Voter], quorum: Quorum) -> None:
        """Waiting voters join their anchor's category, or become one if they meet the quorum, or wait on."""
        for cluster in _respect_anchors([voters]):
            new = Category([cluster])
            home = next((old for old in self._categories if new.anchor is not None and old.anchor == new.anchor), None)
            if home:
                self._categories[self._categories.index(home)] = home.joined_by(cluster)
            elif new.stands(quorum):
                self._insert(new)
            else:
                continue
            for voter in cluster:
                del self._waiting[voter.ballot.id]

    def _insert(self, new: Category) -> None:
        """Figure 3: merge, or else add. Its links to parents and children are drawn afterwards by Equation 1."""
        for place, old in enumerate(self._categories):
            may_merge = old.anchor is None or new.anchor is None
            if may_merge and heavily_overlap(new.finding.members, old.finding.members, self._t2):
                self._categories[place] = old.union(new)
                return
        self._categories.append(new)


def _respect_anchors(clusters: Sequence[Sequence[Voter]]) -> list[list[Voter]]:
    """Gathers each anchor's voters. A free voter follows the anchored one in its cluster that it overlaps most."""
    gathered: dict[str | int, list[Voter]] = defaultdict(list)
    for number, cluster in enumerate(clusters):
        anchored = [voter for voter in cluster if voter.ballot.anchor is not None]
        for voter in cluster:
            anchor = voter.ballot.anchor
            if anchor is None and anchored:
                shared = [np.isin(voter.positives, other.positives).sum() for other in anchored]
                anchor = anchored[np.argmax(shared)].ballot.anchor
            gathered[number if anchor is None else anchor].append(voter)
    return list(gathered.values())


def _within(voter: Voter, space: Space) -> Voter:
    """The voter without the images that left the space: the same object if none did."""
    ballot, held, kept = voter.ballot, space.holds(voter.ballot.images), space.holds(voter.positives)
    if held.all() and kept.all():
        return voter
    ballot = replace(ballot, images=ballot.images[held], votes=ballot.votes[held], prompted=ballot.prompted[held])
    return Voter(ballot, voter.positives[kept])
