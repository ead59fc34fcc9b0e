"""Which images to ask about next, and when to stop."""

from dataclasses import dataclass

import numpy as np

from search.space import NO_IDS, Ids, Mask, Space, Vectors, best
from taxonomy.consensus.one_of.fitting import NOWHERE
from taxonomy.consensus.one_of.guesses import likeness
from taxonomy.consensus.one_of.looks import FINE
from taxonomy.consensus.one_of.pool import Labelling

MOST_ANSWERS = 5  # on one image
MOST_UNSURE = 2
SETTLED = 0.995  # an answered image that is this sure is not asked about again
DISPUTED = 0.5  # below this, somebody who works alone is asked to look again, once
# The model cannot count the mistakes that it does not suspect, so it must expect this many times fewer than allowed.
CAUTION = 3
FEWEST_ANSWERS = 60
FEWEST_PER_LABEL = 12  # with fewer, it is sure of near twins that it has not yet told apart
# A plan is good for this many answers, or this share of those so far.
SHORTEST_BATCH, LONGEST_BATCH, BATCH_SHARE = 24, 400, 0.12
CANDIDATES = 3000
LEADS = 30
REDUNDANCY = 0.8  # of the question about an image, once its twin is asked about
# One question in this many is about a random image, which finds what the model is wrongly sure of.
RANDOM_EVERY = 8


@dataclass(frozen=True, eq=False)
class Plan:
    order: Ids  # every image that is still worth a question, the most instructive first
    again: Ids  # those of them that a lone labeller should look at a second time
    batch: int  # how many answers to gather before planning again
    expected: float  # the share of right labels, leaving out the images that are rightly under none
    is_sure: bool


def plan(labelling: Labelling, target: float, *, leads: Ids = NO_IDS, checked: Ids = NO_IDS, seed: int = 0) -> Plan:
    """`leads` are images that probably show one of the labels. `checked` ones have had their second look."""
    ids, answered, unsure = labelling.pool.ids, labelling.answered, labelling.unsure
    is_alone, given = len(labelling.answers.user_ids) <= 1, int(answered.sum())
    right = np.where(np.isin(ids, checked) & (answered == 1) & is_alone, 1, labelling.right)
    is_fresh = answered + unsure == 0
    is_open = is_fresh | ((answered < MOST_ANSWERS) & (unsure < MOST_UNSURE) & (right < SETTLED))
    again = is_open & (answered == 1) & (right < DISPUTED) & is_alone

    given_up = (labelling.label == NOWHERE) & ~is_fresh & (~is_open | is_alone)
    relevant = np.where(np.isin(labelling.label, (NOWHERE, labelling.label_count)), labelling.some, 1)[~given_up].sum()
    wrong = float(min((1 - right[~given_up]).sum() / max(relevant, 1), 1))
    found = ((labelling.label < labelling.label_count) & (answered > 0)).sum()
    has_enough = given >= max(FEWEST_ANSWERS, FEWEST_PER_LABEL * labelling.label_count) and found >= FEWEST_PER_LABEL
    has_enough = bool(has_enough or not is_fresh.any())

    rng, batch = np.random.default_rng([seed, given]), int(np.clip(BATCH_SHARE * given, SHORTEST_BATCH, LONGEST_BATCH))
    worth = (1 - right + rng.random(len(ids)) * 1e-4) * is_open
    first = _varied(worth, labelling.pool.features[FINE], 2 * batch)
    if not has_enough:
        first = _mixed(first, np.searchsorted(ids, leads[np.isin(leads, ids[is_fresh])]), 2)
    first = _mixed(first, rng.permutation(np.flatnonzero(is_fresh)), RANDOM_EVERY)
    order = _distinct(np.concatenate([first, np.argsort(-worth)[: is_open.sum()]]))
    return Plan(ids[order], ids[again], batch, 1 - wrong, has_enough and CAUTION * wrong <= 1 - target)


def leads_for(space: Space, queries: Vectors) -> Ids:
    """The best matches of each query, such as a label's name or example, in turns."""
    return space.nearest(queries, max(3, LEADS // len(queries))).T.ravel() if len(queries) else NO_IDS


def askable(order: Ids, again: Ids, done: Ids) -> Mask:
    """Which of a plan's images may go to somebody who has answered `done`."""
    return ~np.isin(order, done) | np.isin(order, again)


def _varied(worth: Vectors, features: Vectors, count: int) -> Ids:
    """Greedily the most doubtful, where each choice makes those like it worth less."""
    candidates = best(worth, min(CANDIDATES, int((worth > 0).sum())))
    left, vectors, chosen = worth[candidates], features[candidates], []
    for _ in range(min(count, len(candidates))):
        chosen.append(pick := left.argmax())
        left *= 1 - REDUNDANCY * likeness(vectors, vectors[pick][None])[:, 0] ** 2
        left[pick] = -np.inf
    return candidates[np.array(chosen, np.intp)]


def _mixed(main: Ids, other: Ids, every: int) -> Ids:
    """`main`, with one of `other` in each `every` places."""
    places = np.arange(every - 1, len(main) + 1, every - 1)[: len(other)]
    return np.insert(main, places, other[: len(places)])


def _distinct(values: Ids) -> Ids:
    return values[np.sort(np.unique(values, return_index=True)[1])]
