"""The default method's entry points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from search.space import Ids, Space
from taxonomy.consensus.base import Ballot, Change, Consensus, Finding, Quorum
from taxonomy.consensus.default import backing, hierarchy, moves, organise
from taxonomy.consensus.default.filing import Filed, file_groups, file_images
from taxonomy.consensus.default.library import Library
from taxonomy.consensus.default.mixture import Group, Mixture

TURNOVER = 0.25  # the share of images or ballots that may change before local repair stops paying
FEW = 20  # changed ballots, which are always repaired locally


class DefaultMethod:
    """A `Method` that treats ballots as a mixture of categories and noise."""

    def rebuild(self, ballots: Sequence[Ballot], space: Space, quorum: Quorum) -> Consensus:
        organise.build(self._start(ballots, space, quorum))
        return self._publish(quorum)

    def restore(
        self, ballots: Sequence[Ballot], groups: Sequence[frozenset[int]], space: Space, quorum: Quorum
    ) -> Consensus:
        organise.resume(self._start(ballots, space, quorum), groups)
        return self._publish(quorum)

    def update(self, change: Change, space: Space, quorum: Quorum) -> Consensus:
        mixture, known = self._mixture, self._mixture.library.space.ids
        added, lost = space.ids[~mixture.library.space.holds(space.ids)], known[~space.holds(known)]
        self._turnover += len(added) + len(lost)
        ballots = {key: sheet.ballot for key, sheet in mixture.sheets.items() if key not in change.withdrawn}
        changed = {ballot.id: ballot for ballot in change.ballots}
        if mixture.alone != (quorum.people < 2) or len(changed) > max(FEW, TURNOVER * len(ballots)):
            return self.rebuild(list((ballots | changed).values()), space, quorum)
        if self._turnover > TURNOVER * len(known):
            organise.resume(self._start(list(ballots.values()), space, quorum), [g.ballots for g in mixture.groups])
            return self.update(change, space, quorum)

        mixture.library = mixture.library.over(space)
        stale = []
        if len(added) or len(lost):
            moved = np.union1d(added, lost)
            changed = {key: ballot for key, ballot in ballots.items() if _shows(ballot, moved)} | changed
            stale = [group for group in mixture.groups if not space.holds(group.category.looks.support).all()]
            self._follow_images(added, space)
        if changed or change.withdrawn or stale:
            organise.absorb(mixture, list(changed.values()), change.withdrawn, stale)
        return self._publish(quorum)

    def _start(self, ballots: Sequence[Ballot], space: Space, quorum: Quorum) -> Mixture:
        self._mixture = Mixture(Library.of(space), alone=quorum.people < 2)
        self._filed: dict[Group, Filed] = {}
        self._earnings: dict[Group, float] = {}
        self._turnover = 0
        for ballot in sorted(ballots, key=lambda ballot: ballot.id):
            self._mixture.put(ballot)
        return self._mixture

    def _follow_images(self, added: Ids, space: Space) -> None:
        """A filter that has lost an image it rests on is dropped, and made again when the findings are published."""
        whole = {group: one.within(space) for group, one in self._filed.items() if one.filter.survives(space)}
        self._filed = dict(zip(whole, file_images(list(whole.values()), added, space), strict=True))

    def _publish(self, quorum: Quorum) -> Consensus:
        mixture, known = self._mixture, self._earnings
        self._earnings = {g: known[g] if g in known else moves.earnings(mixture, g) for g in mixture.groups}
        proposed = backing.proposed(mixture, quorum, self._earnings)
        new = [group for group in proposed if group not in self._filed]
        filed = self._filed | dict(zip(new, file_groups(mixture, new), strict=True))
        self._filed = {group: filed[group] for group in proposed}
        members = {g: one.finding.members for g, one in self._filed.items() if len(one.finding.members)}
        refuted = backing.refuted(mixture, members)
        findings = self._once_each({group: members[group] for group in members if group not in refuted})
        return Consensus(findings, hierarchy.links([finding.members for finding in findings]), mixture.people.trust)

    def _once_each(self, members: dict[Group, Ids]) -> list[Finding]:
        """Searches that saw different parts of a category can make two groups with the same members."""
        twins, findings = backing.twins(self._mixture, members), []
        for group in members:
            one = self._filed[group]
            ballots = group.ballots.union(*(twin.ballots for twin in twins if twins[twin] is group))
            if ballots != one.finding.ballots:
                self._filed[group] = replace(one, finding=replace(one.finding, ballots=ballots))
            if group not in twins:
                findings.append(self._filed[group].finding)
        return findings


def _shows(ballot: Ballot, images: Ids) -> bool:
    return bool((images.take(np.searchsorted(images, ballot.images), mode="clip") == ballot.images).any())
