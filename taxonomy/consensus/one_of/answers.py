"""What people answered, and what that says about each image once their confusions are known.

The model is Dawid and Skene's (1979), with each user's table drawn towards the whole crowd's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from feedback.votes import NO, YES, Votes
from search.space import Ids, Mask, Vectors

# Before any evidence, a label is taken to have been given this many times, and to be right this often.
CROWD_PRIOR_ANSWERS = 20
PRIOR_ACCURACY = 0.7
# A user's own record outweighs the crowd's after this many answers about one true label.
USER_PRIOR_ANSWERS = 25
# Looks cannot overrule somebody until other people have contradicted them on this many images, or this share.
DISPUTES_TO_DOUBT = 3
DISPUTED_SHARE_TO_DOUBT = 0.2


@dataclass(frozen=True, eq=False)
class Answers:
    """Standing yes and no answers. `image` and `user` hold positions in `image_ids` and `user_ids`."""

    image_ids: Ids
    user_ids: Ids
    label_count: int
    image: Ids
    user: Ids
    label: Ids
    yes: Mask

    @classmethod
    def of(cls, images: Ids, users: Ids, labels: Ids, votes: Votes, label_count: int) -> "Answers":
        """A user's later row replaces an earlier one on the same image and label, and a later yes an earlier yes."""
        rows = np.flatnonzero((votes == YES) | (votes == NO))
        rows = _last_of(rows, users, images, labels)
        rows = np.concatenate([_last_of(rows[votes[rows] == YES], users, images), rows[votes[rows] == NO]])
        image_ids, image = np.unique(images[rows], return_inverse=True)
        user_ids, user = np.unique(users[rows], return_inverse=True)
        return cls(image_ids, user_ids, label_count, image, user, labels[rows], votes[rows] == YES)

    @cached_property
    def named(self) -> Vectors:
        """How many people gave each image each label, (images, labels)."""
        return self._tally(self.yes)

    @cached_property
    def denied(self) -> Vectors:
        """How many people ruled each label out, (images, labels)."""
        return self._tally(~self.yes)

    def possible(self) -> Mask:
        """The labels that each image may end under, (images, labels). A row is empty if all were ruled out."""
        possible = (self.named > 0) | (self.denied == 0)
        cell = self.image, self.label
        opposed = self.named.sum(axis=1)[self.image] - self.named[cell] + self.denied[cell] > 0
        disputes = np.bincount(self.user[self.yes & opposed], minlength=len(self.user_ids))
        doubted = (disputes >= DISPUTES_TO_DOUBT) | (disputes >= DISPUTED_SHARE_TO_DOUBT * np.bincount(self.user))
        stands = self.yes & ~opposed & ~doubted[self.user]
        possible[self.image[stands]] = self.named[self.image[stands]] > 0
        return possible

    def accuracy(self, belief: Vectors) -> Vectors:
        """For each user, the expected share of right labels, drawn towards the crowd's by two answers."""
        right, user = belief[self.image, self.label][self.yes], self.user[self.yes]
        usual = (right.sum() + PRIOR_ACCURACY) / (len(right) + 1)
        size = len(self.user_ids)
        return ((np.bincount(user, right, size) + 2 * usual) / (np.bincount(user, minlength=size) + 2)).astype("f4")

    def trust(self, belief: Vectors) -> Vectors:
        """For each user, from 0 (no better than chance) to 1 (as good as the crowd's average answer, or better)."""
        if self.label_count == 1 or not self.yes.any():
            return np.ones(len(self.user_ids), np.float32)
        margin = self.accuracy(belief) - 1 / self.label_count
        return np.clip(margin / max(margin[self.user[self.yes]].mean(), 1e-6), 0, 1)

    def log_likelihood(self, belief: Vectors) -> Vectors:
        """Log P(an image's answers | each true label), (images, labels). Costs answers x labels.

        An answer is judged by its user's record on the other images, or it would vouch for itself.
        """
        count = self.label_count
        image, user, label = self.image[self.yes], self.user[self.yes], self.label[self.yes]
        truth = belief[image]
        prior = PRIOR_ACCURACY * np.eye(count, dtype=np.float32) + (1 - PRIOR_ACCURACY) / count
        crowd = _sum_by(label, truth, count) + CROWD_PRIOR_ANSWERS * prior
        trust = self.trust(belief)[user, None]
        expected = trust * (crowd / crowd.sum(axis=0))[label] + (1 - trust) / count

        habits, habit = np.unique(user * count + label, return_inverse=True)
        said_so = _sum_by(habit, truth, len(habits))[habit] - truth
        answered = _sum_by(user, truth, len(self.user_ids))[user] - truth
        chance = (said_so.clip(0) + USER_PRIOR_ANSWERS * expected) / (answered + USER_PRIOR_ANSWERS)
        total = _sum_by(image, np.log(chance), len(self.image_ids))

        slip = np.maximum(1 - self.accuracy(belief), 0.01)
        np.add.at(total, (self.image[~self.yes], self.label[~self.yes]), np.log(slip[self.user[~self.yes]]))
        return total

    def _tally(self, rows: Mask) -> Vectors:
        table = np.zeros((len(self.image_ids), self.label_count), np.float32)
        np.add.at(table, (self.image[rows], self.label[rows]), 1)
        return table


def _last_of(rows: NDArray[np.intp], *keys: Ids) -> NDArray[np.intp]:
    """Of the `rows` that agree in every key, the last."""
    rows = rows[np.lexsort([rows, *(key[rows] for key in keys)])]
    last = np.ones(len(rows), bool)
    last[:-1] = np.any([np.diff(key[rows]) != 0 for key in keys], axis=0)
    return rows[last]


def _sum_by(group: Ids, rows: Vectors, size: int) -> Vectors:
    return csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))), (size, len(group))) @ rows
