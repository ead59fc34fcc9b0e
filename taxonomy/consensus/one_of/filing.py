"""Combines people's answers with the images' looks, and files the images that nobody answered."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from feedback.votes import Votes
from search.space import NO_IDS, Ids, Mask, Space, Vectors
from taxonomy.consensus.base import Finding
from taxonomy.consensus.one_of.answers import Answers
from taxonomy.consensus.one_of.looks import Looks, Prototypes, fit_sharpness, log_sizes

MAX_ROUNDS = 100
TOLERANCE = 1e-4  # on the mean change in an image's probabilities
NOWHERE = -1
# A label takes predicted members if it has this many, and held-out guesses close this much of the gap from chance.
MIN_EXAMPLES = 5
MIN_SKILL = 0.5
# An unanswered image must be as near the prototype as all but this share of the label's own members.
REJECTED_SHARE = 0.05
MIN_CONFIDENCE = 0.7


@dataclass(frozen=True)
class Filing:
    findings: list[Finding]  # one for each label, in order, with no ballots
    trust: dict[int, float]
    converged: bool


@dataclass(frozen=True, eq=False)
class _Fit:
    belief: Vectors  # (answered images, labels); a row of zeros if every label was ruled out
    prototypes: Prototypes
    distances: Vectors  # held out, (answered images, labels)
    sharpness: float
    converged: bool

    @property
    def label(self) -> Ids:
        return np.where(self.belief.any(axis=1), self.belief.argmax(axis=1), NOWHERE)

    def by_looks(self, distances: Vectors) -> Vectors:
        return softmax(log_sizes(self.belief) - self.sharpness * distances, axis=1)


def file_images(images: Ids, users: Ids, labels: Ids, votes: Votes, label_count: int, space: Space) -> Filing:
    """One row for each answer, oldest first: a yes names the image's label, a no rules that label out.

    Each answered image is filed once, unless every label was ruled out. Expectation maximisation alternates between
    the users' confusions and a leave-one-out prediction from looks. A round costs (answers + answered images x d) x
    labels, and the rest of the library is then read once, in chunks.
    """
    if len(labels) and not 0 <= labels.min() <= labels.max() < label_count:
        raise ValueError(f"Labels must be numbered from 0 to {label_count - 1}.")
    answers = Answers.of(images, users, labels, votes, label_count)
    if not len(answers.image):
        empty = Finding(frozenset(), NO_IDS, np.empty(0, np.float32), np.empty(0, bool), 0.0, predictable=False)
        return Filing([empty] * label_count, {}, converged=True)

    looks = Looks.of(space, answers.image_ids)
    fit = _fit(answers, looks.features(answers.image_ids))
    reach = _reach(fit, answers.named.sum(axis=1) > 0)
    unanswered = np.setdiff1d(space.ids, answers.image_ids) if reach.any() else NO_IDS
    guess, chance = _predict(unanswered, looks, fit, reach)

    ids, filed = np.concatenate([answers.image_ids, unanswered]), np.concatenate([fit.label, guess])
    confidence = np.concatenate([fit.belief.max(axis=1), chance])
    agrees = (filed[answers.image] == answers.label) == answers.yes
    findings = []
    for label in range(label_count):
        rows = np.flatnonzero(filed == label)
        rows = rows[np.argsort(ids[rows])]
        voted = np.isin(ids[rows], answers.image_ids[answers.named[:, label] > 0])
        marks = agrees[answers.label == label]
        agreement = float(marks.sum() / max(len(marks), 1))
        findings.append(Finding(frozenset(), ids[rows], confidence[rows], voted, agreement, bool(reach[label] > 0)))
    trust = dict(zip(answers.user_ids.tolist(), answers.trust(fit.belief).tolist(), strict=True))
    return Filing(findings, trust, fit.converged)


def _fit(answers: Answers, features: Vectors) -> _Fit:
    possible, has_yes = answers.possible(), answers.named.any(axis=1, keepdims=True)
    belief = answers.named / answers.named.sum(axis=1, keepdims=True).clip(1)
    for _ in range(MAX_ROUNDS):
        examples = belief * has_yes
        prototypes = Prototypes.of(features, examples)
        likelihood, distances = answers.log_likelihood(belief), prototypes.distances(features, examples)
        sizes = log_sizes(belief)
        sharpness = fit_sharpness(distances, sizes, likelihood)
        scores = np.where(possible, sizes + likelihood - sharpness * distances, -1e12)
        before, belief = belief, softmax(scores, axis=1) * possible
        if converged := bool(np.abs(belief - before).sum(axis=1).mean() < TOLERANCE):
            break
    return _Fit(belief, prototypes, distances, sharpness, converged)


def _reach(fit: _Fit, has_yes: Mask) -> Vectors:
    """For each label, the distance below which an unanswered image is admitted: 0 if looks do not predict it."""
    filed, distances = fit.label[has_yes], fit.distances[has_yes]
    guess = fit.by_looks(distances).argmax(axis=1)
    reach = np.zeros(distances.shape[1], np.float32)
    for label in range(len(reach)):
        right = (filed == label) & (guess == label)
        if right.sum() >= MIN_EXAMPLES:
            by_chance, precision = (filed == label).mean(), right.sum() / ((guess == label).sum() + 1)
            if precision - by_chance > MIN_SKILL * (1 - by_chance):
                reach[label] = np.quantile(distances[right, label], 1 - REJECTED_SHARE)
    return reach


def _predict(ids: Ids, looks: Looks, fit: _Fit, reach: Vectors) -> tuple[Ids, Vectors]:
    """Each image's label, or NOWHERE, and its probability."""
    guess, chance = np.empty(len(ids), np.int64), np.empty(len(ids), np.float32)
    for rows, features in looks.chunks(ids):
        distances = fit.prototypes.distances(features)
        chances = fit.by_looks(distances)
        admitted = (chances >= MIN_CONFIDENCE) & (distances.clip(0) < reach)
        guess[rows] = np.where(admitted.any(axis=1), chances.argmax(axis=1), NOWHERE)
        chance[rows] = chances.max(axis=1)
    return guess, chance
