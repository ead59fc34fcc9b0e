"""A ballot prepared for the mixture."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from feedback.votes import NO, SEEN, UNSURE, YES, Votes
from search.space import Ids, Mask, Vectors, unit
from taxonomy.consensus.base import Ballot
from taxonomy.consensus.default.library import Library
from taxonomy.consensus.default.styles import FALSE_ALARM, HIT, Reals, mark_chances

PROMPTED_WEIGHT = 0.3
CAP = 6


@dataclass(frozen=True, eq=False)
class Fit:
    """How well a category predicts a ballot."""

    log_ratios: Reals  # for each style: the log likelihood of the marks, given the page, less that under noise
    enrichment: float  # how much likelier the yes images become if the page too was drawn around the category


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

    fingerprint: int  # the same for a person's repeats of one search
    suggested: Ids  # the positions of prompted images
    unprompted: bool  # it has a yes that no category suggested

    @property
    def telling(self) -> bool:
        """One yes fits too many categories to join any."""
        return len(self.yes) > 1

    @property
    def pinned(self) -> bool:
        """A person has said where it belongs."""
        return self.ballot.vouched or self.ballot.anchor is not None

    def fit(self, membership: Reals, prevalence: float) -> Fit:
        """`membership` has a probability for each image; `prevalence` is the category's share of the library."""
        member, other = self.chances[:, self.marks]
        marked = self.weights @ np.log(other + membership[:, None].astype(np.float32) * (member - other))
        padded = self.padding * np.log1p(-prevalence * HIT - (1 - prevalence) * FALSE_ALARM)
        on_page = (membership.sum() + self.padding * prevalence) / max(len(membership) + self.padding, 1)
        is_yes = self.marks == YES
        in_library, in_page = (
            np.log(0.1 + 0.9 * membership[is_yes] / (share + 1e-6)) for share in (prevalence, on_page)
        )
        enrichment = self.weights[is_yes] @ (in_library - in_page) * min(1, CAP / max(len(self.yes), 1))
        return Fit(marked + padded - self.noise, float(enrichment))


def prepare(ballot: Ballot, library: Library) -> Sheet:
    kept = (ballot.votes != UNSURE) & library.space.holds(ballot.images)
    images, votes = ballot.images[kept], ballot.votes[kept]
    is_yes = votes == YES
    weights = np.where(is_yes & ballot.prompted[kept], PROMPTED_WEIGHT, 1).astype(np.float32)
    yes, no, seen = (float(weights[votes == vote].sum()) for vote in (YES, NO, SEEN))
    padding = int(max(0, yes - no - seen))
    no_share = (no + 0.3) / (no + seen + 0.6)
    rate = yes / max(yes + no + seen + padding, 1)
    noise = xlogy(yes, rate) + xlogy(no + seen + padding, 1 - rate) + xlogy(no, no_share) + xlogy(seen, 1 - no_share)
    compared = np.append(images, library.stand_ins(images, padding))
    shape = _shape(library.centred(compared), np.isin(compared, images[is_yes]))
    return Sheet(
        ballot,
        images,
        votes,
        weights,
        images[is_yes],
        mark_chances(no_share),
        padding,
        noise,
        *shape,
        fingerprint=hash((ballot.user, frozenset(images[is_yes].tolist()))),
        suggested=np.flatnonzero(ballot.prompted[kept]),
        unprompted=bool((is_yes & ~ballot.prompted[kept]).any()),
    )


def _shape(vectors: Vectors, is_yes: Mask) -> tuple[Vectors, float, float]:
    """Direction, coherence and tightness."""
    count, total = int(is_yes.sum()), vectors[is_yes].sum(axis=0)
    if count < 2 or is_yes.all():
        return unit(total), 0.5, 0.0
    likeness = (vectors @ total - is_yes) / (count - is_yes)
    beaten = np.searchsorted(np.sort(likeness[~is_yes]), likeness[is_yes])
    return unit(total), float(beaten.mean() / (~is_yes).sum()), float(likeness[is_yes].mean())
