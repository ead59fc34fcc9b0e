"""Turns a group into members: finds candidates in the library and passes them through the reject filter."""

from dataclasses import dataclass

import numpy as np

from search.space import Ids, Mask
from taxonomy.consensus.default.category import Category, Library
from taxonomy.consensus.default.styles import Reals
from taxonomy.consensus.default.tally import Tally

SIDE = 500


@dataclass(frozen=True, eq=False)
class Draft:
    images: Ids
    membership: Reals
    voted: Mask
    predictable: bool


def draft(tally: Tally, library: Library) -> Draft:
    space = library.space
    category = Category(tally, library, SIDE)
    predictable = category.looks.slope > 0
    images = tally.images[tally.voted]
    if predictable and len(images):
        images = np.union1d(images, space.nearest(space.centred(images).mean(axis=0)[None], 3000))
    membership = category.membership(images, space)
    return Draft(images, membership, np.isin(images, tally.images[tally.voted]), predictable)
