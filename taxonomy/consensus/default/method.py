"""The default method's entry points."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from search.space import Space
from taxonomy.consensus.base import Ballot, Change, Consensus, Finding, Quorum
from taxonomy.consensus.default.category import Library
from taxonomy.consensus.default.filing import draft
from taxonomy.consensus.default.grouping import Grouping
from taxonomy.consensus.default.sheet import prepare


class DefaultMethod:
    def rebuild(self, ballots: Sequence[Ballot], space: Space, quorum: Quorum) -> Consensus:
        self._ballots = {ballot.id: ballot for ballot in ballots}
        library = Library.of(space)
        self.grouping = grouping = Grouping(library, quorum.people < 2)
        grouping.sheets = {key: prepare(self._ballots[key], space, library.background) for key in sorted(self._ballots)}
        grouping.build()
        findings = []
        for group in grouping.groups:
            own = [self._ballots[key] for key in group.ballots]
            backed = len(own) >= quorum.searches and len({ballot.user for ballot in own}) >= quorum.people
            if backed or any(ballot.vouched for ballot in own):
                filed = draft(grouping.tally(sorted(group.ballots)), library)
                kept = filed.membership > 0.5
                confidence = filed.membership[kept].astype(np.float32)
                findings.append(
                    Finding(group.ballots, filed.images[kept], confidence, filed.voted[kept], 1.0, filed.predictable)
                )
        graph = nx.DiGraph()
        for above, parent in enumerate(findings):
            for below, child in enumerate(findings):
                if (
                    0 < len(child.members) < 0.9 * len(parent.members)
                    and np.isin(child.members, parent.members).mean() > 0.7
                ):
                    graph.add_edge(above, below)
        return Consensus(findings, list(nx.transitive_reduction(graph).edges), grouping.people.trust)

    def restore(
        self, ballots: Sequence[Ballot], groups: Sequence[frozenset[int]], space: Space, quorum: Quorum
    ) -> Consensus:
        return self.rebuild(ballots, space, quorum)

    def update(self, change: Change, space: Space, quorum: Quorum) -> Consensus:
        kept = [ballot for key, ballot in self._ballots.items() if key not in change.withdrawn]
        return self.rebuild([*kept, *change.ballots], space, quorum)
