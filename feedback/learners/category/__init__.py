"""The default learner for "more like these"."""

import numpy as np

from feedback.learners.base import Context, Evidence, Page
from feedback.learners.pool import at_random, nearby
from feedback.votes import NO, YES
from search.space import best


class CategoryLearner:
    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
        space, spent = context.space, evidence.spent
        yes = np.concatenate([evidence.examples, *(turn.shown[turn.votes == YES] for turn in evidence.turns)])[-300:]
        marked = np.concatenate([yes, *(turn.shown[turn.votes == NO][:100] for turn in evidence.turns[-5:])])
        queries = [] if evidence.text is None else [evidence.text]
        if len(yes):
            queries.append(space.centred(yes).mean(axis=0))
        pool = nearby(space, np.array(queries), spent, size + 1000) if queries else at_random(space, spent, size, rng)
        scores = np.zeros(len(pool)) if evidence.text is None else 10 * space.vectors(pool) @ evidence.text
        known = space.centred(marked)
        targets = np.where(np.arange(len(marked)) < len(yes), 1.0, -0.3)
        weights = np.linalg.solve(np.exp(2 * (known @ known.T - 1)) + 0.3 * np.eye(len(known)), targets)
        scores = scores + np.exp(2 * (space.centred(pool) @ known.T - 1)) @ weights
        top = best(scores, size)
        return Page(pool[top], scores[top].astype(np.float32))
