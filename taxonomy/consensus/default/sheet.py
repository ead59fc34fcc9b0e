"""A ballot prepared for the mixture."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from feedback.votes import NO, SEEN, UNSURE, YES, Votes
from search.space import Ids, Mask, Space, Vectors, unit
from taxonomy.consensus.base import Ballot
from taxonomy.consensus.default.styles import FALSE_ALARM, HIT, Reals, mark_chances

PROMPTED_WEIGHT = 0.3
PAD = 0


@dataclass(frozen=True, eq=False)
class Sheet:
    ballot: Ballot
    images: Ids  # without those marked unsure
    marks: Votes
    weights: Reals  # how much of a mark each is
    yes: Ids
    chances: Reals  # see `mark_chances`
    padding: int  # library images that stand in for the rest of a page that was nearly all yes
    noise: float  # the log likelihood of the marks if they have nothing to do with the images
    direction: Vectors  # what sets the yes images apart
    coherence: float  # the chance that a yes is more like the other yes images than a passed-over image is
    tightness: float  # the mean cosine between yes images

    def log_ratios(self, membership: Reals, prevalence: float) -> Reals:
        """For each style, the log likelihood ratio of a category against noise.

        `membership` has a probability for each image; `prevalence` is the category's share of the library.
        """
        member, other = self.chances[:, self.marks]
        marked = self.weights @ np.log(other + membership[:, None].astype(np.float32) * (member - other))
        padded = self.padding * np.log1p(-prevalence * HIT - (1 - prevalence) * FALSE_ALARM)
        return marked + padded - self.noise


def prepare(ballot: Ballot, space: Space, background: Ids) -> Sheet:
    kept = (ballot.votes != UNSURE) & space.holds(ballot.images)
    images, votes = ballot.images[kept], ballot.votes[kept]
    is_yes = votes == YES
    weights = np.where(is_yes & ballot.prompted[kept], PROMPTED_WEIGHT, 1).astype(np.float32)
    yes, no, seen = (float(weights[votes == vote].sum()) for vote in (YES, NO, SEEN))
    padding = int(max(PAD, yes - no - seen))
    no_share = (no + 0.3) / (no + seen + 0.6)
    rate = yes / max(yes + no + seen + padding, 1)
    noise = xlogy(yes, rate) + xlogy(no + seen + padding, 1 - rate) + xlogy(no, no_share) + xlogy(seen, 1 - no_share)
    stand_ins = np.setdiff1d(background, images)[:padding]
    shape = _shape(
        space.centred(np.concatenate([images, stand_ins])), np.append(is_yes, np.zeros(len(stand_ins), bool))
    )
    return Sheet(ballot, images, votes, weights, images[is_yes], mark_chances(no_share), padding, noise, *shape)


def _shape(vectors: Vectors, is_yes: Mask) -> tuple[Vectors, float, float]:
    """Direction, coherence and tightness."""
    count, total = int(is_yes.sum()), vectors[is_yes].sum(axis=0)
    if count < 2 or is_yes.all():
        return unit(total), 0.5, 0.0
    likeness = (vectors @ total - is_yes) / (count - is_yes)
    beaten = np.searchsorted(np.sort(likeness[~is_yes]), likeness[is_yes])
    return unit(total), float(beaten.mean() / (~is_yes).sum()), float(likeness[is_yes].mean())
