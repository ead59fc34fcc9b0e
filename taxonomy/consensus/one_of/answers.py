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

# Before any evidence, the crowd is taken to have given this many answers, and to be right this often.
CROWD_PRIOR_ANSWERS = 10
PRIOR_ACCURACY = 0.85
# A user's own record outweighs the crowd's after this many answers about one true label.
USER_PRIOR_ANSWERS = 25
# However clean a record is, this share of its answers may be slips of the hand.
SLIPS = 0.02
# People err alike on a misleading image. With this correlation, three answers are worth about two independent ones.
SHARED_ERROR = 0.2
# Looks cannot overrule somebody until other people have contradicted them on this many images, or this share.
DISPUTES_TO_DOUBT = 3
DISPUTED_SHARE_TO_DOUBT = 0.2


@dataclass(frozen=True, eq=False)
class Answers:
    """Standing yes and no answers. `image` and `user` hold positions in `image_ids` and `user_ids`.

    The classes are the labels and, where it is needed, one more for "none of these".
    """

    image_ids: Ids
    user_ids: Ids
    label_count: int
    has_none: bool
    image: Ids
    user: Ids
    label: Ids
    yes: Mask

    @classmethod
    def of(cls, images: Ids, users: Ids, labels: Ids, votes: Votes, label_count: int) -> "Answers":
        """A user's later row replaces an earlier one on the same image and label, and a later yes an earlier yes.

        A user's no to every label is one yes to the class `label_count`.
        """
        if len(labels) and not 0 <= labels.min() <= labels.max() < label_count:
            raise ValueError(f"Labels must be numbered from 0 to {label_count - 1}.")
        rows = np.flatnonzero((votes == YES) | (votes == NO))
        rows = _last_of(rows, users, images, labels)
        named, denied = _last_of(rows[votes[rows] == YES], users, images), rows[votes[rows] == NO]
        pairs = images[denied] * (users.max(initial=0) + 1) + users[denied]
        _, first, pair, counts = np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)
        none, denied = denied[first[counts == label_count]], denied[counts[pair] < label_count]
        rows = np.concatenate([named, none, denied])
        image_ids, image = np.unique(images[rows], return_inverse=True)
        user_ids, user = np.unique(users[rows], return_inverse=True)
        label = np.concatenate([labels[named], np.full(len(none), label_count), labels[denied]])
        yes = np.arange(len(rows)) < len(named) + len(none)
        return cls(image_ids, user_ids, label_count, bool(len(none)), image, user, label, yes)

    @property
    def class_count(self) -> int:
        return self.label_count + self.has_none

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
        usual, size = self._usual_accuracy(belief), len(self.user_ids)
        return ((np.bincount(user, right, size) + 2 * usual) / (np.bincount(user, minlength=size) + 2)).astype("f4")

    def trust(self, belief: Vectors) -> Vectors:
        """For each user, from 0 (no better than chance) to 1 (as good as the crowd's average answer, or better)."""
        if self.class_count == 1 or not self.yes.any():
            return np.ones(len(self.user_ids), np.float32)
        margin = self.accuracy(belief) - 1 / self.class_count
        return np.clip(margin / max(margin[self.user[self.yes]].mean(), 1e-6), 0, 1)

    def log_likelihood(self, belief: Vectors, *, confusions: bool = True) -> Vectors:
        """Log P(an image's answers | each true label), (images, labels). Costs answers x labels.

        An answer is judged by the other answers of its user and of the crowd, or it would vouch for itself. Without
        `confusions`, each user only has a rate of mistakes, which fall on all other labels alike.
        """
        count, image = self.class_count, self.image[self.yes]
        chance = (
            self._confused(belief) if confusions else self._evenly(self.accuracy(belief)[self.user[self.yes], None])
        )
        total = _sum_by(image, np.log((1 - SLIPS) * chance + SLIPS / count), len(self.image_ids))
        total /= 1 + SHARED_ERROR * (self.named.sum(axis=1, keepdims=True) - 1).clip(0)

        slip = np.maximum(1 - self.accuracy(belief), 0.01)
        np.add.at(total, (self.image[~self.yes], self.label[~self.yes]), np.log(slip[self.user[~self.yes]]))
        return total

    def _evenly(self, accuracy: Vectors | float) -> Vectors:
        """P(each yes | each true label), if mistakes fall on all other labels alike."""
        is_right = self.label[self.yes, None] == np.arange(self.class_count)
        return np.where(is_right, accuracy, (1 - accuracy) / max(self.class_count - 1, 1)).astype(np.float32)

    def _confused(self, belief: Vectors) -> Vectors:
        """P(each yes | each true label), by its user's table."""
        count = self.class_count
        image, user, label = self.image[self.yes], self.user[self.yes], self.label[self.yes]
        truth = belief[image]
        prior, weight = self._evenly(self._usual_accuracy(belief)), max(CROWD_PRIOR_ANSWERS, count)
        crowd = _sum_by(label, truth, count)
        shared = ((crowd[label] - truth).clip(0) + weight * prior) / (crowd.sum(axis=0) - truth + weight)
        trust = self.trust(belief)[user, None]
        expected = trust * shared + (1 - trust) / count

        habits, habit = np.unique(user * count + label, return_inverse=True)
        said_so = _sum_by(habit, truth, len(habits))[habit] - truth
        answered = _sum_by(user, truth, len(self.user_ids))[user] - truth
        return (said_so.clip(0) + USER_PRIOR_ANSWERS * expected) / (answered + USER_PRIOR_ANSWERS)

    def _usual_accuracy(self, belief: Vectors) -> float:
        right = belief[self.image, self.label][self.yes]
        return float((right.sum() + CROWD_PRIOR_ANSWERS * PRIOR_ACCURACY) / (len(right) + CROWD_PRIOR_ANSWERS))

    def _tally(self, rows: Mask) -> Vectors:
        table = np.zeros((len(self.image_ids), self.class_count), np.float32)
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
