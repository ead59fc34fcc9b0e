"""Turns groups into members: finds candidates in the library and passes them through each reject filter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from feedback.votes import SEEN, YES
from search.descriptors.features import spread_over
from search.space import Ids, Space, Vectors, chunks
from taxonomy.consensus.base import Finding
from taxonomy.consensus.default.category import Category, Lesson
from taxonomy.consensus.default.mixture import Group, Mixture
from taxonomy.consensus.default.styles import Reals

SIDE = 400
BATCH = 32  # queries in one scan
FIRST_CANDIDATES = 1024
REACH = 1.5
# Log odds taken off a prediction: looks are calibrated on pages, which are richer in members than what is left.
CAUTION = 1.0


@dataclass(frozen=True, eq=False)
class Filter:
    """Admits an image if the category's model accepts it and it lies within `reach` of a voted member."""

    category: Category
    voted: Ids
    exemplars: Ids  # none if looks do not predict the category
    reach: float
    query: Vectors
    horizon: float  # an image whose product with the query is lower is not worth a look

    def survives(self, space: Space) -> bool:
        return bool(space.holds(np.append(self.category.looks.support, self.exemplars)).all())

    def admit(self, images: Ids, space: Space) -> tuple[Ids, Reals]:
        confidence = expit(logit(self.category.membership(images, space)) - CAUTION * ~np.isin(images, self.voted))
        images, confidence = images[confidence > 0.5], confidence[confidence > 0.5]
        kept = np.isin(images, self.voted)
        if len(self.exemplars):
            exemplars = space.vectors(self.exemplars)
            for rows in chunks(np.flatnonzero(~kept)):
                kept[rows] = 1 - (space.vectors(images[rows]) @ exemplars.T).max(axis=1) <= self.reach
        return images[kept], confidence[kept]


@dataclass(frozen=True, eq=False)
class Filed:
    finding: Finding
    filter: Filter

    def with_images(self, candidates: Ids, space: Space) -> "Filed":
        """The same object if none is admitted."""
        old = self.finding
        images, confidence = self.filter.admit(np.setdiff1d(candidates, old.members), space)
        if not len(images):
            return self
        members, first = np.unique(np.append(old.members, images), return_index=True)
        confidence = np.append(old.confidence, confidence)[first].astype(np.float32)
        voted = np.isin(members, self.filter.voted)
        return replace(self, finding=replace(old, members=members, confidence=confidence, voted=voted))

    def within(self, space: Space) -> "Filed":
        """The same object if the space still holds every member."""
        old, kept = self.finding, space.holds(self.finding.members)
        if kept.all():
            return self
        new = replace(old, members=old.members[kept], confidence=old.confidence[kept], voted=old.voted[kept])
        return replace(self, finding=new)


def file_groups(mixture: Mixture, groups: Sequence[Group]) -> list[Filed]:
    """Searches the library for each group's members, further for as long as the last candidates hold some."""
    space = mixture.library.space
    filed = [_from_marks(mixture, group) for group in groups]
    searching = [place for place, one in enumerate(filed) if one.finding.predictable]
    done, count = 0, FIRST_CANDIDATES
    while searching and done < len(space.ids):
        unfinished = []
        for batch in chunks(np.array(searching), BATCH):
            found = space.nearest(np.array([filed[place].filter.query for place in batch]), count)
            for place, candidates in zip(batch, found, strict=True):
                filed[place] = filed[place].with_images(candidates[done:], space)
                if np.isin(candidates[count * 3 // 4 :], filed[place].finding.members).any():
                    unfinished.append(place)
        searching, done, count = unfinished, count, count * 3
    return filed


def file_images(filed: Sequence[Filed], images: Ids, space: Space) -> list[Filed]:
    """Passes new images through every filter."""
    result = list(filed)
    for some in chunks(images):
        vectors = space.vectors(some)
        for place, one in enumerate(result):
            near = some[vectors @ one.filter.query >= one.filter.horizon]
            result[place] = one.with_images(near, space) if len(near) else one
    return result


def _from_marks(mixture: Mixture, group: Group) -> Filed:
    library, tally = mixture.library, mixture.tally(group.ballots)
    lesson = Lesson(tally, library, SIDE)
    category = lesson.category
    confidence = category.membership(tally.images, library.space)
    kept = tally.voted & (confidence > 0.5)
    members = tally.images[kept]
    predictable = lesson.predicts and len(members) > 1
    exemplars = spread_over(members, 2 * SIDE if predictable else 0)
    query, reach, horizon = group.direction, 0.0, np.inf
    if predictable:
        vectors = library.space.vectors(exemplars)
        gaps = 1 - np.partition(vectors @ vectors.T, -2, axis=1)[:, -2]
        reach = REACH * max(float(np.quantile(gaps, 0.9)), 0.25 * category.looks.width)
        query = vectors.mean(axis=0) - library.mean
        horizon = (float((vectors @ query).min()) + float(library.mean @ query)) / 2
    answered = tally.marks != SEEN
    agreed = (tally.marks == YES) == (confidence > 0.5)[tally.places]
    voted = np.ones(len(members), bool)
    finding = Finding(
        group.ballots, members, confidence[kept].astype(np.float32), voted, float(agreed[answered].mean()), predictable
    )
    return Filed(finding, Filter(category, members, exemplars, reach, query, horizon))
