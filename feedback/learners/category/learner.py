"""Scores a pool of candidates by the words, the marks and the crowd's categories."""

import numpy as np

from feedback.learners.base import Context, Evidence, Page
from feedback.learners.category import estimate
from feedback.learners.category.candidates import by_crowd, by_looks
from feedback.learners.category.labels import Labels
from feedback.learners.category.likeness import closeness, smoothed, steadied
from feedback.learners.category.regression import regress
from feedback.learners.category.words import word_prior
from feedback.learners.pool import at_random, first_of_each
from feedback.learners.ranking import top
from search.space import Ids, Mask, Vectors, best

SAMPLE = 50  # candidates drawn at random
CROWD_WEIGHT = 0.4  # of sharing every category, against 1 for looking the same
WANDER = 0.02  # noise on the scores while nothing says what is wanted, so that pages stay varied


class CategoryLearner:
    """One scan of the space, then O(n²d + n³) for n labels and candidates, which is a few hundred."""

    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
        space, spent, labels = context.space, evidence.spent, Labels.of(evidence)
        near, taught = by_looks(evidence, labels, space, size), by_crowd(labels, context, spent, size)
        drawn = at_random(space, spent, SAMPLE if len(near) else SAMPLE + 2 * size, rng)
        pool = first_of_each(np.concatenate([near, taught, drawn]))
        if not len(pool):
            return top(pool, np.empty(0), size)

        ids, known = np.concatenate([labels.ids, pool]), len(labels.ids)
        cosines = steadied(space.centred(ids))
        prior = np.zeros(len(ids), np.float32)
        if evidence.text is not None:
            prior = word_prior(evidence.text, ids, cosines, space)
        looks = closeness(smoothed(cosines)[:known])
        by_eye = regress(looks, prior, labels)
        if not len(near):
            return top(pool, by_eye.scores + WANDER * rng.gumbel(size=len(pool)), size)

        categories, held = context.crowd.memberships(ids)
        # However many categories hold an image, together they count no more than one sure one.
        held = held / np.maximum(np.linalg.norm(held, axis=1, keepdims=True), 1)
        fit = regress(looks + CROWD_WEIGHT * held[:known] @ held.T, prior, labels)
        order = best(fit.scores, size)
        unaided = near[best(by_eye.scores[: len(near)], size)]
        pulls = held[known + order] * (fit.weights @ held[:known])
        prompted = _prompts(pool[order], ~np.isin(pool[order], unaided), categories, pulls)

        likely, left = None, None
        if len(labels.matches) and known > len(evidence.examples):
            chance = estimate.chances(fit, labels)
            likely = int((chance[order] >= estimate.LIKELY).sum())
            sampled = np.arange(len(pool)) >= len(np.union1d(near, taught))
            left = max(estimate.matches_left(chance, sampled, len(space.ids) - len(spent)), float(likely))
        return Page(pool[order], fit.scores[order], likely, left, prompted)


def _prompts(page: Ids, aided: Mask, categories: Ids, pulls: Vectors) -> dict[int, int]:
    """For each image that looks alone would not have shown, the category that raised its score the most."""
    raised = np.flatnonzero(aided & (pulls > 0).any(axis=1))
    return {int(page[place]): int(categories[pulls[place].argmax()]) for place in raised}
