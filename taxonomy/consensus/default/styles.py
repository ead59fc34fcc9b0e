"""Ways of marking, and how likely a ballot's marks are under each.

A style is a hit rate, a false-alarm rate, and whether a no says more than passing an image over. Likelihoods are kept
for every style, so that what is learnt about a person later needs no category to be fitted again.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating]

_HITS = {0.25: 1, 0.4: 1, 0.6: 1, 0.8: 2, 0.95: 2}  # rate: weight before anything is learnt
_FALSE_ALARMS = {0.003: 3, 0.015: 3, 0.04: 2, 0.1: 0.5}
_NO_ON_A_MEMBER = {1.0: 1, 0.1: 1}  # relative to other images, given that it got no yes

_GRID = np.array(list(product(_HITS.items(), _FALSE_ALARMS.items(), _NO_ON_A_MEMBER.items())))
HIT, FALSE_ALARM, _NO_RATIO = _GRID[:, :, 0].T
PRIOR: Reals = _GRID[:, :, 1].prod(axis=1) / _GRID[:, :, 1].prod(axis=1).sum()


def mark_chances(no_share: float) -> Reals:
    """P(mark | member or not, style) as (2, 3 marks, styles), members first. A vote is its own index (no is -1).

    `no_share` is the share of a ballot's images without a yes that got a no.
    """
    no_elsewhere = np.where(_NO_RATIO < 1, min(1.3 * no_share, (1 + no_share) / 2), no_share)
    sides = ((HIT, no_share * _NO_RATIO), (FALSE_ALARM, no_elsewhere))
    return np.array([[(1 - yes) * (1 - no), yes, (1 - yes) * no] for yes, no in sides], np.float32)


def worth(chances: Reals, style: Reals) -> Reals:
    """The log likelihood ratio for membership of each vote, given (styles,) probabilities."""
    member, other = chances @ style
    seen, yes, no = np.log(member / other)
    return np.array([np.clip(seen, no, -0.05), yes, no])
