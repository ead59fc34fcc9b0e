"""A posterior over which image is the target, after Cox and others' PicHunter."""

import numpy as np
from scipy.special import softmax

from feedback.learners.base import Context, Evidence, Page, Turn
from feedback.learners.pool import at_random, nearby
from feedback.learners.ranking import top
from feedback.learners.target.answers import log_likelihood, telling_turns
from feedback.learners.target.display import covering
from feedback.learners.target.likeness import appearance, glance, whole_appearance
from feedback.votes import NO, YES
from search.space import NO_IDS, Ids, Space, Vectors

WHOLE = 2000  # a space up to this size is scored whole
POOL, ANCHORS = 1200, 400  # in a larger one: the candidates, and how many of them likeness is learnt from
MEMORY = 0.9  # a page's weight against the next one's, so that a misleading answer wears off
WORD_SHARPNESS = 100.0  # log odds for each unit of cosine with the words, close to the model's own scale
EXAMPLE_SHARPNESS = 10.0
LATEST = 4  # yeses that each propose their own neighbours


class TargetLearner:
    """At most one scan of the space, then time linear in a bounded pool. Scores are probabilities."""

    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
        space, turns = context.space, telling_turns(evidence)
        if len(space.ids) == len(evidence.spent):
            return top(NO_IDS, np.empty(0), size)
        shown = np.concatenate([NO_IDS, *(turn.shown for turn in turns)])
        if len(space.ids) <= WHOLE:
            pool = np.setdiff1d(space.ids, evidence.spent)
            stands_for = np.ones(len(pool), np.float32)
            looks = whole_appearance(space.centred(space.ids))[np.searchsorted(space.ids, np.append(pool, shown))]
        else:
            pool, stands_for = _candidates(evidence, turns, space, max(POOL, 2 * size), rng)
            looks = appearance(space.centred(np.append(pool, shown)), ANCHORS)
        looks = np.hstack([looks, *glance(context.descriptors, np.append(pool, shown))])
        logs = _log_prior(evidence, pool, space)
        likeness = looks[len(pool) :] @ looks[: len(pool)].T
        for age, turn in enumerate(turns):
            logs += MEMORY**age * log_likelihood(likeness[: len(turn.shown)], turn.votes)
            likeness = likeness[len(turn.shown) :]
        mass = softmax(logs + np.log(stands_for))
        chance = mass / stands_for
        page = covering(looks, mass, chance, size, rng)
        return top(pool[page], chance[page], size)


def _log_prior(evidence: Evidence, pool: Ids, space: Space) -> Vectors:
    logs = np.zeros(len(pool), np.float32)
    if evidence.text is not None:
        logs += WORD_SHARPNESS * (space.vectors(pool) @ evidence.text)
    if len(evidence.examples):
        logs += EXAMPLE_SHARPNESS * (space.centred(pool) @ space.centred(evidence.examples).mean(axis=0))
    return logs


def _candidates(
    evidence: Evidence, turns: list[Turn], space: Space, count: int, rng: np.random.Generator
) -> tuple[Ids, Vectors]:
    """Up to `count` unspent images in random order, and how many images each stands for.

    Those near the evidence stand for themselves, and a random sample stands for all the rest.
    """
    spent = evidence.spent
    unspent = len(space.ids) - len(spent)
    queries = _queries(evidence, turns, space) if unspent > count else []
    near = nearby(space, np.array(queries), spent, count * 3 // 4) if queries else NO_IDS
    drawn = at_random(space, np.concatenate([spent, near]), count - len(near), rng)
    shares = np.repeat([1, (unspent - len(near)) / max(len(drawn), 1)], [len(near), len(drawn)])
    order = rng.permutation(len(shares))
    return np.concatenate([near, drawn])[order], np.maximum(shares[order], 1).astype(np.float32)


def _queries(evidence: Evidence, turns: list[Turn], space: Space) -> list[Vectors]:
    queries = [] if evidence.text is None else [evidence.text]
    if len(evidence.examples):
        queries.append(space.centred(evidence.examples).mean(axis=0))
    if turns:
        shown = space.centred(np.concatenate([turn.shown for turn in turns]))
        leanings = [(turn.votes == YES) - (turn.votes == NO) / 2 for turn in turns]
        contrast = np.concatenate([leaning - leaning.mean() for leaning in leanings])
        liked = shown[np.concatenate(leanings) > 0]
        queries += [(contrast @ shown).astype(np.float32), *liked[:LATEST]]
        if len(liked):
            queries.append(liked.mean(axis=0))
    return queries
