"""A small library on arrays, and people who search it."""

from itertools import count

import numpy as np

from feedback.votes import NO, SEEN, YES
from search.space import ExactSpace, unit
from taxonomy.consensus.base import Ballot, Change, Quorum
from taxonomy.consensus.default import DefaultMethod

SUBJECTS, EACH, WIDTH = 10, 40, 48
IMAGES = SUBJECTS * EACH
QUORUM = Quorum()


def vectors_of(subjects, seed=0, blur=0.09):
    noise = np.random.default_rng(seed).normal(0, blur, (len(subjects), WIDTH))
    return unit(np.eye(WIDTH)[subjects] + np.eye(WIDTH)[-1] + noise)


SPACE = ExactSpace.of(vectors_of(np.arange(IMAGES) // EACH))


def subject(*numbers):
    return np.concatenate([np.arange(EACH) + number * EACH for number in numbers])


class Office:
    def __init__(self, seed=0):
        self.rng, self._ids = np.random.default_rng(seed), count(1)

    def ballot(self, user, yes=(), no=(), seen=(), prompted=(), **more):
        images = np.concatenate([yes, no, seen]).astype(np.int64)
        votes = np.repeat([YES, NO, SEEN], [len(yes), len(no), len(seen)]).astype(np.int8)
        return Ballot(next(self._ids), user, images, votes, np.isin(images, prompted), **more)

    def page(self, wanted, matches=16, others=40):
        rest = np.setdiff1d(np.arange(IMAGES), wanted)
        return self.rng.permutation(wanted)[:matches], self.rng.permutation(rest)[:others]

    def search(self, user, wanted, matches=16, **more):
        """Says yes to every match shown, and no to half of the rest."""
        yes, rest = self.page(wanted, matches)
        return self.ballot(user, yes, rest[:20], rest[20:], **more)

    def searches(self, users, wanted, **more):
        return [self.search(user, wanted, **more) for user in users]

    def clicks(self, user, rate=0.25):
        shown = self.rng.permutation(IMAGES)[:60]
        liked = self.rng.random(len(shown)) < rate
        return self.ballot(user, shown[liked], shown[~liked])

    def brief(self, user, about):
        """Picks three images from a page about a subject, and refuses two, for reasons of its own."""
        shown = self.rng.permutation(np.concatenate(self.page(about, 12, 13)))
        return self.ballot(user, shown[:3], shown[3:5], shown[5:])


def rebuilt(ballots, space=SPACE, quorum=QUORUM):
    return DefaultMethod().rebuild(ballots, space, quorum)


def fed(ballots, method=None):
    """One at a time, into a new method unless one is given."""
    if method is None:
        (method := DefaultMethod()).rebuild([], SPACE, QUORUM)
    return [method.update(Change([ballot]), SPACE, QUORUM) for ballot in ballots][-1]


def members(consensus):
    return sorted(finding.members.tolist() for finding in consensus.findings)


def exactly(*sets):
    return sorted(sorted(images.tolist()) for images in sets)
