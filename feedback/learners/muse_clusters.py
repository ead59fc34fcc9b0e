"""MUSE's second model (sections 4.6.2 to 4.6.4): probabilities of clusters, and of descriptors being relevant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedback.learners.base import Page, Turn
from feedback.learners.pichunter import log_likelihood
from feedback.learners.ranking import NamedLearner, Request, Scores, normalised
from search.clusters import UNKNOWN, Clustering, Positions, cluster_library
from search.space import Ids

SIGMA = 0.2
RELEVANCE_RATE = 0.3  # below 1, so that a lucky page does not leave one descriptor deciding alone
CROWDING = 0.5  # what an image on the page leaves of its clusters' claims to the next place


@dataclass(frozen=True)
class Belief:
    """What one descriptor says about n candidates. The last cluster holds the images not yet clustered."""

    labels: Positions  # (n,)
    within: Scores  # P(T | C), (n,)
    clusters: Scores  # P(C | f), (k + 1,)
    log_evidence: float  # how well the descriptor foretold the marks


def update(clustering: Clustering, turns: Sequence[Turn], ids: Ids, prior: Scores) -> Belief:
    """Bayes' rule over the clusters, each image standing where its medoid does. A page costs its size times k."""
    count = len(clustering.medoids)
    apart = np.pad(clustering.apart, (0, 1), constant_values=1)
    labels = clustering.labels_of(ids)
    labels = np.where(labels == UNKNOWN, count, labels)
    before = np.bincount(labels, prior, count + 1) + 1e-300
    logs = np.log(before)
    for turn in turns:
        if len(turn.shown):
            logs += log_likelihood(apart[clustering.labels_of(turn.shown)], turn.votes, SIGMA)
    return Belief(labels, prior / before[labels], normalised(logs), float(np.logaddexp.reduce(logs)))


def relevance(beliefs: Sequence[Belief], chosen: Scores) -> Scores:
    """P(f): the chosen weights, moved towards the descriptors whose clusters explain the marks."""
    weights = chosen * normalised(RELEVANCE_RATE * np.array([belief.log_evidence for belief in beliefs]))
    return weights / weights.sum()


def target_terms(beliefs: Sequence[Belief], relevances: Scores) -> Scores:
    """The (f, n) terms of Equation 8, which is Equation 7 without its zeros. P(T) is their sum over f."""
    return relevances[:, None] * np.array([belief.within * belief.clusters[belief.labels] for belief in beliefs])


def varied_display(terms: Scores, labels: Positions, size: int) -> Positions:
    """Takes the most probable image, marks its clusters down, and repeats, so that no cluster fills the page."""
    terms, taken = terms.copy(), np.empty(min(size, terms.shape[1]), np.intp)
    for place in range(len(taken)):
        claims = terms.sum(axis=0)
        claims[taken[:place]] = -1
        taken[place] = claims.argmax()
        terms[labels == labels[:, [taken[place]]]] *= CROWDING
    return taken


class MuseClusters(NamedLearner):
    def answer(self, request: Request) -> Page:
        context = request.context
        clusters = context.clusters or (lambda name: cluster_library(name, context.space, context.descriptors))
        ids = request.rng.permutation(request.candidates(request.centres(request.good)))
        prior = normalised(request.log_prior(ids))
        beliefs = [update(clusters(choice.name), request.evidence.turns, ids, prior) for choice in request.choices]
        terms = target_terms(beliefs, relevance(beliefs, request.weights))
        display = varied_display(terms, np.array([belief.labels for belief in beliefs]), request.size)
        return Page(ids[display], terms.sum(axis=0)[display].astype(np.float32))
