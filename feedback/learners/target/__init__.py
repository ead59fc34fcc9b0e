"""The default learner for "I'll know it when I see it"."""

import numpy as np

from feedback.learners.base import Context, Evidence, Page
from feedback.learners.pool import at_random
from feedback.votes import NO, YES
from search.space import best


class TargetLearner:
    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
        space = context.space
        pool = at_random(space, evidence.spent, 4000, rng)
        looks = space.centred(pool)
        scores = np.zeros(len(pool)) if evidence.text is None else 100 * space.vectors(pool) @ evidence.text
        scores += 10 * looks @ space.centred(evidence.examples).sum(axis=0)
        for turn in evidence.turns:
            likeness = looks @ space.centred(turn.shown).T
            for above, below in ((turn.votes == YES, turn.votes != YES), (turn.votes != NO, turn.votes == NO)):
                gaps = likeness[:, above][:, :9, None] - likeness[:, below][:, None, :9]
                scores -= 0.5 * np.logaddexp(0, -10 * gaps).sum(axis=(1, 2))
        top = best(scores + rng.gumbel(size=len(pool)), size)
        return Page(pool[top], scores[top].astype(np.float32))
