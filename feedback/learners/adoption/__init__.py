"""Relevant-image adoption: another learner is told only the marks that the network still believes."""

from dataclasses import dataclass, field, replace

import numpy as np

from feedback.learners.adoption.network import THRESHOLD, infer
from feedback.learners.base import Evidence, Learner, Page, Turn
from feedback.learners.mars import Mars
from feedback.learners.ranking import NamedLearner, Request, Scores
from feedback.votes import UNSURE
from search.clusters import Positions, best_medoids
from search.space import Ids, Vectors

MOST_LOOKS = 3
CLEAR_SILHOUETTE = 0.35
LEAST_TO_CLUSTER = 6


def without(evidence: Evidence, ignored: Ids) -> Evidence:
    """The same search with the marks on `ignored` taken back. Those images stay spent."""
    dropped = np.isin(evidence.examples, ignored)
    return replace(
        evidence,
        examples=evidence.examples[~dropped],
        withheld=np.concatenate([evidence.withheld, evidence.examples[dropped]]),
        turns=tuple(
            Turn(turn.shown, np.where(np.isin(turn.shown, ignored), np.int8(UNSURE), turn.votes))
            for turn in evidence.turns
        ),
    )


def looks(centred: Vectors) -> Positions:
    """A cluster label for each adopted image: one cluster, unless the silhouette shows clear ones."""
    if len(centred) >= LEAST_TO_CLUSTER:
        distances = np.maximum(1 - centred @ centred.T, 0)
        medoids, width = best_medoids(distances, range(2, MOST_LOOKS + 1))
        if width >= CLEAR_SILHOUETTE:
            return distances[:, medoids].argmin(axis=1)
    return np.zeros(len(centred), np.intp)


def interleaved(pages: list[Page], shares: Scores, size: int) -> Page:
    """One page from several, each getting places in proportion to its share."""
    due = [(np.arange(len(page.ids)) + 0.5) / share for page, share in zip(pages, shares, strict=True)]
    order = np.argsort(np.concatenate(due), kind="stable")
    ids = np.concatenate([page.ids for page in pages])[order]
    first = np.sort(np.unique(ids, return_index=True)[1])[:size]
    prompted = {image: why for page in pages for image, why in page.prompted.items() if image in ids[first]}
    return Page(ids[first], np.concatenate([page.scores for page in pages])[order][first], prompted=prompted)


@dataclass(frozen=True)
class Adoption(NamedLearner):
    """`inner` answers once for each cluster of the adopted images. `choices` are the network's descriptors."""

    inner: Learner = field(default_factory=Mars)
    threshold: float = THRESHOLD

    def answer(self, request: Request) -> Page:
        def ask(evidence: Evidence) -> Page:
            return self.inner.page(evidence, request.context, request.size, request.rng)

        beliefs = infer(request, self.threshold)
        if not len(beliefs.good):
            return ask(request.evidence)
        evidence = without(request.evidence, np.concatenate([beliefs.good[~beliefs.adopted], beliefs.outdated]))
        adopted = beliefs.good[beliefs.adopted]
        labels = looks(request.context.space.centred(adopted))
        if not labels.any():
            return ask(evidence)
        present = np.unique(labels)
        pages = [ask(without(evidence, adopted[labels != label])) for label in present]
        shares = np.array([beliefs.values[beliefs.adopted][labels == label].sum() for label in present])
        return interleaved(pages, shares, request.size)
