"""Files the answered images, and those of the rest that pass a reject filter."""

from dataclasses import dataclass

import numpy as np

from feedback.votes import UNSURE, Votes
from search.space import NO_IDS, Ids, Mask, Space, Vectors, chunks
from taxonomy.consensus.base import Finding
from taxonomy.consensus.one_of.answers import Answers
from taxonomy.consensus.one_of.fitting import NOWHERE, Fit, fit
from taxonomy.consensus.one_of.looks import BROAD, SAMPLE, Looks, spread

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
class Filed:
    ids: Ids
    label: Ids
    confidence: Vectors


def file_images(images: Ids, users: Ids, labels: Ids, votes: Votes, label_count: int, space: Space) -> Filing:
    """One row for each answer, oldest first: a yes names the image's label, a no rules that label out.

    Each answered image is filed once, unless it is under none of the labels. The rest of the library is read once,
    in chunks.
    """
    answers = Answers.of(images, users, labels, votes, label_count)
    if not len(answers.image):
        return nothing_filed(label_count)
    unanswered = np.setdiff1d(space.ids, answers.image_ids)
    unanswered = unanswered[~np.isin(unanswered, images[votes == UNSURE])]
    others = unanswered[spread(len(unanswered), max(SAMPLE - len(answers.image_ids), 0))]
    looks = Looks.of(space, np.concatenate([answers.image_ids, others]))
    fitted = fit(answers, looks.features(answers.image_ids), _no_hints(0, answers.image_ids))
    parts = [Filed(answers.image_ids, fitted.label, fitted.confidence), admit(unanswered, looks, answers, fitted)]
    return filing_of(parts, answers, fitted, label_count)


def nothing_filed(label_count: int) -> Filing:
    empty = Finding(frozenset(), NO_IDS, np.empty(0, np.float32), np.empty(0, bool), 0.0, predictable=False)
    return Filing([empty] * label_count, {}, converged=True)


def admit(ids: Ids, looks: Looks, answers: Answers, fitted: Fit, models: int = 0) -> Filed:
    """Images that may show anything at all: most are filed NOWHERE."""
    limits = _limits(answers, fitted)
    label, confidence = np.full(len(ids), NOWHERE), np.zeros(len(ids), np.float32)
    for rows in chunks(np.arange(len(ids) if np.isfinite(limits).any() else 0)):
        features = looks.features(ids[rows])
        chances = fitted.predict(features, _no_hints(models, ids[rows]))
        admitted = (chances >= MIN_CONFIDENCE) & (fitted.prototypes.cosines(features[BROAD]) >= limits)
        label[rows] = np.where(admitted.any(axis=1), chances.argmax(axis=1), NOWHERE)
        confidence[rows] = chances.max(axis=1)
    return Filed(ids, label, confidence)


def filing_of(parts: list[Filed], answers: Answers, fitted: Fit, label_count: int) -> Filing:
    ids, filed = np.concatenate([part.ids for part in parts]), np.concatenate([part.label for part in parts])
    confidence = np.concatenate([part.confidence for part in parts])
    agrees = (fitted.label[answers.image] == answers.label) == answers.yes
    predictable = np.isfinite(_limits(answers, fitted))
    findings = []
    for label in range(label_count):
        rows = np.flatnonzero(filed == label)
        rows = rows[np.argsort(ids[rows])]
        voted: Mask = np.isin(ids[rows], answers.image_ids[answers.named[:, label] > 0])
        marks = agrees[answers.label == label]
        agreement = float(marks.sum() / max(len(marks), 1))
        is_predictable = bool(predictable[label] or not voted.all())
        findings.append(Finding(frozenset(), ids[rows], confidence[rows], voted, agreement, is_predictable))
    trust = dict(zip(answers.user_ids.tolist(), answers.trust(fitted.belief).tolist(), strict=True))
    return Filing(findings, trust, fitted.converged)


def _no_hints(models: int, ids: Ids) -> Ids:
    return np.full((models, len(ids)), NOWHERE)


def _limits(answers: Answers, fitted: Fit) -> Vectors:
    """For each class, the cosine from which an unanswered image is admitted: infinite if looks do not predict it."""
    is_named = answers.named.any(axis=1)
    filed, cosines, guess = fitted.label[is_named], fitted.cosines[is_named], fitted.by_looks[is_named].argmax(axis=1)
    limits = np.full(answers.class_count, np.inf, np.float32)
    for label in range(len(limits)):
        right = (filed == label) & (guess == label)
        if right.sum() >= MIN_EXAMPLES:
            by_chance, precision = (filed == label).mean(), right.sum() / ((guess == label).sum() + 1)
            if precision - by_chance > MIN_SKILL * (1 - by_chance):
                limits[label] = np.quantile(cosines[right, label], REJECTED_SHARE)
    return limits
