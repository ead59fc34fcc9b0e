"""Expectation maximisation between people's confusions and what the images look like."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from search.space import Ids, Vectors
from taxonomy.consensus.one_of.answers import PRIOR_ACCURACY, Answers
from taxonomy.consensus.one_of.guesses import Prototypes, Regression, likeness, log_sizes, weigh
from taxonomy.consensus.one_of.looks import BROAD, FINE

NOWHERE = -1
MAX_ROUNDS = 60
# Confusions are learnt only after these. From the start, they could explain a small label that is mostly stray clicks
# as a part of a large one, which people often mistake for the rest of it.
PLAIN_ROUNDS = 12
ROUNDS_PER_WEIGHING = 4
TOLERANCE = 1e-3  # on the mean change in an image's probabilities
FINE_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Fit:
    """Arrays have a row for each answered image, and a column for each of `Answers.class_count`."""

    label: Ids  # NOWHERE if every class was ruled out
    confidence: Vectors  # in `label`, among the classes that the answers leave possible
    belief: Vectors  # as if looks could overrule anybody
    by_looks: Vectors  # held out
    cosines: Vectors  # held out, to the prototypes
    converged: bool

    label_count: int
    prototypes: Prototypes
    landmarks: Vectors
    coefficients: Vectors
    sizes: Vectors
    weights: Vectors

    def predict(self, features: Vectors, hints: Ids) -> Vectors:
        """The class probabilities of images that nobody answered."""
        fine = likeness(features[FINE], self.landmarks) @ self.coefficients
        cosines = self.prototypes.cosines(features[BROAD])
        guesses = _guesses(self.label_count, cosines, fine, *_as_guesses(hints, len(self.sizes)))
        return softmax(self.sizes + np.tensordot(self.weights, guesses, 1), axis=1)


def fit(answers: Answers, features: Vectors, hints: Ids) -> Fit:
    """`hints` (models, m) are imported models' classes, or NOWHERE.

    A model may err just where looks do, so it is weighed beside them on people's answers, and is never taken for an
    independent vote. A round costs (answers + m r) x classes.
    """
    belief = answers.named / answers.named.sum(axis=1, keepdims=True).clip(1)
    belief = PRIOR_ACCURACY * belief + (1 - PRIOR_ACCURACY) / answers.class_count
    for number in range(MAX_ROUNDS):
        likelihood, sizes = answers.log_likelihood(belief, confusions=number >= PLAIN_ROUNDS), log_sizes(belief)
        examples = belief * answers.named.any(axis=1, keepdims=True)
        prototypes = Prototypes.of(features[BROAD], examples)
        cosines = prototypes.cosines(features[BROAD], examples)
        guesses = _guesses(answers.label_count, cosines)
        if number % ROUNDS_PER_WEIGHING == 0:
            weights = weigh(guesses, sizes, likelihood)
        broad = np.tensordot(weights, guesses, 1)
        before, belief = belief, softmax(sizes + likelihood + broad, axis=1)
        if converged := bool(number >= PLAIN_ROUNDS and np.abs(belief - before).sum(axis=1).mean() < TOLERANCE):
            break

    # Where people overlap, their shared mistakes are known, and the prototypes correct the answers so that the
    # regression does not learn those. With single answers it would only learn the prototypes' mistakes on near twins.
    correction = float((answers.named.sum(axis=1) > 1).mean()) ** 2
    regression = Regression.of(features[FINE])
    for _ in range(FINE_ROUNDS):
        likelihood = answers.log_likelihood(belief)
        targets = softmax(likelihood + correction * broad, axis=1) - 1 / answers.class_count
        guesses = _guesses(answers.label_count, cosines, regression.held_out(targets), *_as_guesses(hints, len(sizes)))
        weights = weigh(guesses, sizes, likelihood)
        prior = sizes + np.tensordot(weights, guesses, 1)
        belief = softmax(prior + likelihood, axis=1)

    possible = answers.possible()
    chances = softmax(np.where(possible, prior + likelihood, -1e12), axis=1)
    label = np.where(possible.any(axis=1), chances.argmax(axis=1), NOWHERE)
    model = answers.label_count, prototypes, regression.landmarks, regression.weights(targets), sizes, weights
    return Fit(label, chances.max(axis=1), belief, softmax(prior, axis=1), cosines, converged, *model)


def _guesses(label_count: int, cosines: Vectors, *more: Vectors) -> Vectors:
    """(g, n, classes). "None of these" has no look of its own: it is a level, up or down, that the labels must beat."""
    is_none = np.broadcast_to(np.arange(cosines.shape[1]) == label_count, cosines.shape).astype(np.float32)
    return np.stack([cosines * (1 - is_none), is_none, -is_none, *more])


def _as_guesses(hints: Ids, class_count: int) -> Vectors:
    return (hints[..., None] == np.arange(class_count)).astype(np.float32)
