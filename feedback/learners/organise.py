"""The semantic-structure paper's sampling, section 2.2: filed images mixed with those that no category took."""

import numpy as np

from feedback.learners.base import Context, Evidence, Page

OVERSAMPLE = 20


class MixedSample:
    """Half of each page is unfiled, as far as there are enough of either kind. Marks do not steer it."""

    def page(self, evidence: Evidence, context: Context, size: int, rng: np.random.Generator) -> Page:
        spent = evidence.spent
        drawn = context.space.sample(OVERSAMPLE * size + len(spent), rng)
        drawn = drawn[~np.isin(drawn, spent)]
        filed = context.crowd.memberships(drawn)[1].any(axis=1)
        place_in_kind = np.where(filed, np.cumsum(filed), np.cumsum(~filed))
        ids = rng.permutation(drawn[np.argsort(place_in_kind, kind="stable")[:size]])
        return Page(ids, np.zeros(len(ids), np.float32))
