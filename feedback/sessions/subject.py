"""Whether retyped words still mean what the marks so far were about."""

import numpy as np

from cbvir.text import words_of
from search.space import Ids, Space, Vectors

TOP_RESULTS = 20
TYPICAL_SAMPLE = 500
# From 0, a typical image of the library, to 1, the new words' own best results.
SAME_SUBJECT = 0.6


def refines(before: str, after: str) -> bool:
    """Words were only added, or only taken away."""
    old, new = set(words_of(before)), set(words_of(after))
    return not new or (bool(old) and (old <= new or new <= old))


def still_fit(liked: Ids, text: Vectors, space: Space) -> bool:
    """The images that got a yes answer the new words nearly as well as the best results do."""
    if not len(liked := liked[space.holds(liked)]):
        return False
    top = space.vectors(space.nearest(text[None], min(TOP_RESULTS, len(liked)))[0]) @ text
    typical = np.median(space.vectors(space.sample(TYPICAL_SAMPLE, np.random.default_rng(0))) @ text)
    return bool(np.median(space.vectors(liked) @ text) - typical >= SAME_SUBJECT * (np.median(top) - typical))
