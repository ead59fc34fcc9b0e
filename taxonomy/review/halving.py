"""Whether the searches behind one category were after two different things."""

import numpy as np

from search.space import Mask, Vectors, unit

FEWEST_SEARCHES = 2  # on each side
# Cosines of centred vectors: the two sides must be unalike, and the searches of each alike.
MOST_BETWEEN = 0.3
LEAST_WITHIN = 0.7


def sides(directions: Vectors) -> tuple[Mask, float] | None:
    """Of (searches, d) unit vectors, those on the smaller side, and how far apart the sides are, from 0 to 1."""
    if len(directions) < 2 * FEWEST_SEARCHES:
        return None
    offsets = directions - directions.mean(axis=0)
    side = np.linalg.eigh(offsets @ offsets.T)[1][:, -1] > 0
    side = side if 2 * side.sum() <= len(side) else ~side
    if side.sum() < FEWEST_SEARCHES:
        return None
    halves = directions[side], directions[~side]
    centres = [unit(half.mean(axis=0)) for half in halves]
    between = float(centres[0] @ centres[1])
    within = min(float(np.median(half @ centre)) for half, centre in zip(halves, centres, strict=True))
    return (side, min(1 - between, 1)) if between < MOST_BETWEEN and within > LEAST_WITHIN else None
