"""Where the category learner looks for the next page."""

import numpy as np

from feedback.learners.base import Context, Evidence
from feedback.learners.category.labels import Labels
from feedback.learners.pool import first_of_each, nearby
from search.space import NO_IDS, Ids, Space, Vectors, best

SPARE = 250  # candidates beyond the page's size
LOOKS = 6
CATEGORIES = 4
CATEGORY_SPARE = 30


def by_looks(evidence: Evidence, labels: Labels, space: Space, size: int) -> Ids:
    """Unspent images near the words, the matches' centre and each of their looks. One scan."""
    queries = [] if evidence.text is None else [evidence.text]
    if len(labels.matches):
        matches = space.centred(labels.matches)
        centre = matches.mean(axis=0)
        queries += [centre, *_looks(matches)]
        if len(misses := labels.ids[labels.values < 0]):
            queries.append(centre - space.centred(misses).mean(axis=0) / 2)
    return nearby(space, np.array(queries), evidence.spent, size + SPARE) if queries else NO_IDS


def _looks(matches: Vectors) -> Vectors:
    """Up to `LOOKS` centres: the matches are split among those that lie farthest apart."""
    cosines = matches @ matches.T
    seeds = [0]
    for _ in range(min(LOOKS, len(matches)) - 1):
        seeds.append(int(cosines[seeds].max(axis=0).argmin()))
    nearest = cosines[seeds].argmax(axis=0)
    return np.array([matches[nearest == look].mean(axis=0) for look in np.unique(nearest)])


def by_crowd(labels: Labels, context: Context, spent: Ids, size: int) -> Ids:
    """Unspent members of the categories that best agree with the marks, however they look."""
    categories, confidence = context.crowd.memberships(labels.ids)
    support = (np.sign(labels.values) / labels.noise) @ confidence
    backed = [int(categories[place]) for place in best(support, CATEGORIES) if support[place] > 0]
    found = [NO_IDS]
    for members in map(context.crowd.members, backed):
        found.append(members[context.space.holds(members) & ~np.isin(members, spent)][: size + CATEGORY_SPARE])
    return first_of_each(np.concatenate(found))
