"""Stratified random samples, and what their verdicts say about all the images. Imports no Django."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.space import Ids

DRAWS = 20_000
TAILS = (0.025, 0.975)
JEFFREYS = 0.5

Counts = NDArray[Any]


@dataclass(frozen=True)
class Figure:
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


def draw(strata: Sequence[Ids], shares: Sequence[float], size: int, rng: np.random.Generator) -> tuple[Ids, Ids]:
    """Images and their strata, shuffled, so that an audit which stops early is still random.

    Each stratum gets its share of `size` and at least one. What a small one cannot take goes to the later ones.
    """
    taken = []
    for number, stratum in enumerate(strata):
        wanted = max(round(size * shares[number] / sum(shares[number:])), 1)
        taken.append(rng.choice(stratum, min(wanted, len(stratum)), replace=False))
        size -= len(taken[-1])
    order = rng.permutation(sum(map(len, taken)))
    return np.concatenate(taken)[order], np.repeat(np.arange(len(taken)), list(map(len, taken)))[order]


def estimate(sizes: Counts, judged: Counts, hits: Counts, measure: Callable[[Counts], Any]) -> Figure | None:
    """`measure` takes each stratum's total of hits along the last axis. None where it is undefined.

    A stratum's rate has Jeffreys' prior. Only the images that were not judged are uncertain, so a census is exact.
    """
    rng = np.random.default_rng(0)
    rates = rng.beta(hits + JEFFREYS, judged - hits + JEFFREYS, (DRAWS, len(sizes)))
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(measure(np.where(sizes > 0, sizes * hits / judged, 0)))
        draws = measure(hits + rng.binomial(sizes - judged, rates))
    if np.isnan(value):
        return None
    low, high = np.nanquantile(draws, TAILS).tolist()
    return Figure(value, min(low, value), max(high, value))


def verdicts(named: Counts) -> Ids:
    """From votes (images, classes): the class with the most, or -1 for a tie or no vote."""
    is_clear = (named == named.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(is_clear, named.argmax(axis=1), -1)
