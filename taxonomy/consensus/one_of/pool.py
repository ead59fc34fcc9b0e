"""Labels every image of a fixed pool, to which the question is known to apply."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from feedback.votes import UNSURE, Votes
from search.space import Ids, Mask, Space, Vectors, chunks
from taxonomy.consensus.one_of.answers import Answers
from taxonomy.consensus.one_of.fitting import NOWHERE, Fit, fit
from taxonomy.consensus.one_of.looks import Looks


@dataclass(frozen=True, eq=False)
class Rows:
    """One row for each mark, oldest first."""

    images: Ids
    users: Ids
    labels: Ids
    votes: Votes

    def where(self, mask: Mask) -> "Rows":
        return Rows(self.images[mask], self.users[mask], self.labels[mask], self.votes[mask])

    def hesitations(self) -> Ids:
        """Each image, once for each user who was unsure of it."""
        hesitant = self.where(self.votes == UNSURE)
        return np.unique(np.stack([hesitant.images, hesitant.users]), axis=1)[0]

    def answers(self, label_count: int) -> Answers:
        answers = Answers.of(self.images, self.users, self.labels, self.votes, label_count)
        return replace(answers, has_none=True)


@dataclass(frozen=True, eq=False)
class Pool:
    ids: Ids  # ascending, and not empty
    space: Space

    @cached_property
    def looks(self) -> Looks:
        return Looks.of(self.space, self.ids)

    @cached_property
    def features(self) -> Vectors:
        return self.looks.features(self.ids)

    def count(self, images: Ids) -> Ids:
        """How often each of the pool's images is among `images`, which it must all hold."""
        return np.bincount(np.searchsorted(self.ids, images), minlength=len(self.ids))


@dataclass(frozen=True, eq=False)
class Labelling:
    """Arrays follow the pool's ids. The class `label_count` is "none of these"."""

    pool: Pool
    label_count: int
    label: Ids  # NOWHERE before any answer, and for an image on which people were only unsure
    confidence: Vectors
    right: Vectors  # the chance that the label is right, doubting even an answer that stands
    some: Vectors  # the chance that the image is under one of the labels
    answered: Ids  # how many people gave a firm answer
    unsure: Ids
    answers: Answers
    fitted: Fit | None
    models: int


def label_pool(pool: Pool, rows: Rows, label_count: int, models: Ids) -> Labelling:
    """`models` are the users whose rows are imported predictions. Costs a fit, and pool x landmarks x r."""
    rows, size = rows.where(np.isin(rows.images, pool.ids)), len(pool.ids)
    is_model = np.isin(rows.users, models)
    people, hints = rows.where(~is_model), _hints(pool, rows.where(is_model).answers(label_count))
    answers = people.answers(label_count)
    known = np.searchsorted(pool.ids, answers.image_ids)

    label, right, some = np.full(size, NOWHERE), np.zeros(size, np.float32), np.ones(size, np.float32)
    confidence, fitted = right, None
    if len(known):
        fitted = fit(answers, pool.features[:, known], hints[:, known])
        for part in chunks(np.arange(size)):
            chances = fitted.predict(pool.features[:, part], hints[:, part])
            label[part], right[part], some[part] = chances.argmax(axis=1), chances.max(axis=1), 1 - chances[:, -1]
        confidence = right.copy()
        label[known], confidence[known] = fitted.label, fitted.confidence
        right[known], some[known] = fitted.belief[np.arange(len(known)), fitted.label], 1 - fitted.belief[:, -1]

    answered = pool.count(answers.image_ids[answers.image[answers.yes]])
    unsure = pool.count(people.hesitations())
    undecided = (unsure > 0) & (answered == 0)
    label[undecided], confidence[undecided], right[undecided] = NOWHERE, 0, 1 - some[undecided]
    return Labelling(pool, label_count, label, confidence, right, some, answered, unsure, answers, fitted, len(hints))


def _hints(pool: Pool, said: Answers) -> Ids:
    hints = np.full((len(said.user_ids), len(pool.ids)), NOWHERE)
    places = np.searchsorted(pool.ids, said.image_ids[said.image[said.yes]])
    hints[said.user[said.yes], places] = said.label[said.yes]
    return hints
