"""The Bayesian network that decides which marks still describe the need (VIP2003, CRPIT volume 36).

query -> descriptors -> components -> relevant images, with concepts as a second, semantic index beside them.
The query is the only evidence and each layer is one variable, so exact inference is a product of the link matrices.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedback.learners import mars
from feedback.learners.ranking import Request, Scores, normalised
from feedback.votes import NO, YES
from search.space import NO_IDS, Ids, Mask, Vectors

THRESHOLD = 0.61  # as a multiple of an even share of the belief; benchmarks/adoption.py fits it
SEMANTIC_SHARE = 0.7  # P(concepts | query)
CONCEPT_WIDTH = 0.15  # in cosine distance
MEMORY = 0.5  # what a mark's say in the concepts keeps from one round to the next
MOST_MARKS = 400  # the latest ones, which bounds the network


@dataclass(frozen=True)
class Beliefs:
    good: Ids
    values: Scores  # of the good images, with mean 1
    adopted: Mask  # of the good images
    outdated: Ids  # noes that later yeses contradict


def component_given_image(differences: Vectors) -> Scores:
    """Equations 3 and 4, P(r | o), for (m, components) distances to the query, in standard deviations.

    The constant keeps a distance of zero from taking all the weight.
    """
    inverse = 1 / (differences + 0.1)
    return inverse / inverse.sum(axis=1, keepdims=True)


def propagate(index_given_query: Scores, index_given_image: Scores, prior: Scores) -> Scores:
    """P(o | q), (m,), through one index layer: (j,) and (m, j) links, with Equation 2 turning the second round."""
    joint = index_given_image * prior[:, None]
    return (joint / joint.sum(axis=0)) @ index_given_query


def _through_components(request: Request, good: Ids, prior: Scores, chosen: Ids, bad: Ids) -> Scores:
    """MARS, on the chosen images, gives the query point and the links P(f | q) and P(r | f)."""
    queries, descriptor_given_query = mars.learn(request, chosen, bad)
    links, differences = [], []
    for query, weight in zip(queries, descriptor_given_query, strict=True):
        links.append(weight * query.weights / query.weights.sum())
        spread = query.feature.reference.std(axis=0) + 1e-6
        differences.append(np.abs(query.feature.rows(good) - query.point) / spread)
    return propagate(np.concatenate(links), component_given_image(np.hstack(differences)), prior)


def approval(likeness: Scores, is_good: Mask, say: Scores) -> Scores:
    """For the concept around each marked image, (m,): the share of yeses among the marks near it, recent ones first."""
    near = np.exp((likeness - 1) / (2 * CONCEPT_WIDTH)) * say
    np.fill_diagonal(near, near.diagonal() / 4)
    return (near @ is_good + 1e-3) / (near.sum(axis=1) + 2e-3)


def _marks(request: Request) -> tuple[Ids, Mask, Ids]:
    """The examples, yeses and noes in order: the images, which are good, and their rounds, counting marked ones."""
    rounds = [(request.evidence.examples, np.full(len(request.evidence.examples), YES))]
    for turn in request.evidence.turns:
        if (judged := np.isin(turn.votes, (YES, NO))).any():
            rounds.append((turn.shown[judged], turn.votes[judged]))
    ids, votes = (np.concatenate(column)[-MOST_MARKS:] for column in zip(*rounds, strict=True))
    return ids, votes == YES, np.repeat(np.arange(len(rounds)), [len(shown) for shown, _ in rounds])[-MOST_MARKS:]


def infer(request: Request, threshold: float = THRESHOLD) -> Beliefs:
    """Replays the search, each round's beliefs being the next one's priors. Each round costs marks squared."""
    ids, is_good, rounds = _marks(request)
    centred = request.context.space.centred(ids)
    likeness = centred @ centred.T
    values, adopted, outdated = np.empty(0), np.empty(0, bool), NO_IDS
    for now in np.unique(rounds):
        known = int((rounds <= now).sum())
        yes, say = is_good[:known], MEMORY ** (now - rounds[:known])
        good, bad, new = ids[:known][yes], ids[:known][~yes], int(yes.sum()) - len(values)
        if not len(good):
            continue
        prior = np.append(values, np.ones(new)) / len(good)
        liked = approval(likeness[:known, :known], yes, say)
        contradicted = (liked[~yes] > 0.6) & (rounds[:known][~yes] < now)
        chosen = good[np.append(adopted, np.ones(new, bool))]
        low_level = _through_components(request, good, prior, chosen, bad[~contradicted])
        concept_given_image = normalised(likeness[:known, :known][np.ix_(yes, yes)] / CONCEPT_WIDTH)
        demand = liked[yes] ** 2 * (say[yes] @ concept_given_image)
        semantic = propagate(demand / demand.sum(), concept_given_image, prior)
        values = len(good) * (SEMANTIC_SHARE * semantic + (1 - SEMANTIC_SHARE) * low_level)
        adopted, outdated = (values > threshold) | (values == values.max()), bad[contradicted]  # Equation 5
    return Beliefs(ids[is_good], values, adopted, outdated)


def fit_threshold(values: Sequence[float], relevant: Sequence[bool]) -> float:
    """The threshold that misjudges the fewest of the marks whose real relevance is known."""
    order = np.argsort(values)
    ascending, is_relevant = np.asarray(values)[order], np.asarray(relevant)[order]
    gain_by_dropping = np.append(0, np.cumsum(np.where(is_relevant, -1, 1)))
    cuts = np.concatenate([[0], (ascending[:-1] + ascending[1:]) / 2, ascending[-1:]])
    return float(cuts[gain_by_dropping.argmax()])
