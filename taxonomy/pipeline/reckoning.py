"""The pipeline's working memory: the searches so far, and the consensus on them. It can be made again at any time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from search.space import Space
from taxonomy.consensus.base import Ballot, Change, Consensus, Quorum
from taxonomy.pipeline import methods, questions
from taxonomy.pipeline.searches import Search

# With more than this share of the searches changed, starting over is both better and no slower.
REBUILD_SHARE = 0.25
# Below this many, the change is somebody's next round, however small the library.
LIVE_CHANGE = 10


class Reckoning:
    def __init__(self, recipe: dict[str, Any]) -> None:
        self.searches: dict[int, Search] = {}
        self._method = methods.method_for(recipe)
        self._ballots: dict[int, Ballot] = {}
        self._panel = questions.Panel()
        self._space: Space | None = None

    def take(self, changed: Mapping[int, Search | None]) -> None:
        for session, search in changed.items():
            if search:
                self.searches[session] = search
            else:
                self.searches.pop(session, None)

    def conclude(
        self, news: Mapping[int, Any], space: Space, quorum: Quorum, groups: Sequence[frozenset[int]]
    ) -> Consensus:
        """`news` are the sessions that changed since the stored `groups` were found. No groups mean a rebuild."""
        change = self._refresh_ballots(news, space)
        ballots = [self._ballots[session] for session in sorted(self._ballots)]
        is_large = len(news) > max(LIVE_CHANGE, REBUILD_SHARE * len(self.searches))
        if is_large or (self._space is None and not groups):
            found = self._method.rebuild(ballots, space, quorum)
        elif self._space is None:
            standing = [kept for group in groups if (kept := group.intersection(self._ballots))]
            found = self._method.restore(ballots, standing, space, quorum)
        else:
            found = self._method.update(change, space, quorum)

        self._space = space
        return self._panel.join(found, self.searches, space)

    def _refresh_ballots(self, news: Mapping[int, Any], space: Space) -> Change:
        """A ballot also changes when one of its images goes missing, comes back or is first indexed."""
        fresh, withdrawn = [], []
        for session in news if space is self._space else {*self.searches, *self._ballots}:
            search, before = self.searches.get(session), self._ballots.get(session)
            ballot = search.within(space) if search and not search.question else None
            if ballot is None or not len(ballot.images):
                if self._ballots.pop(session, None):
                    withdrawn.append(session)
            elif not before or session in news or not np.array_equal(before.images, ballot.images):
                self._ballots[session] = ballot
                fresh.append(ballot)
        return Change(fresh, withdrawn)
