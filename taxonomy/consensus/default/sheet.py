"""A ballot prepared for the mixture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from feedback.votes import NO, SEEN, UNSURE, YES, Votes
from search.space import Ids, Mask, Vectors, unit
from taxonomy.consensus.base import Ballot
from taxonomy.consensus.default.library import Library
from taxonomy.consensus.default.styles import FALSE_ALARM, HIT, Reals, mark_chances

PROMPTED_WEIGHT = 0.3
# A good page is all matches, and its marks then contrast with nothing. So unless there are no's to match, each yes is
# set against this many images that were passed over, with the library making up the number.
PASSED_PER_YES = 4
FEWEST_OTHERS = 25  # a page with this many non-members shows its reader's style without padding
ENRICHING_MARKS = 6  # more yes marks than this say no more about how their page was drawn


@dataclass(frozen=True, eq=False)
class Fit:
    """How well a category predicts a ballot."""

    top: float  # in the best style: the log likelihood of the marks, given the page, less that under noise
    by_style: Reals  # each style's likelihood, relative to the best
    by_style_shown: Reals  # the same with the least padding, as nobody had the chance to click that by mistake
    enrichment: float  # how much likelier the yes images become if the page too was drawn around the category


@dataclass(frozen=True, eq=False)
class Sheet:
    ballot: Ballot
    images: Ids  # without those marked unsure
    marks: Votes
    weights: Reals  # how much of a mark each is
    yes: Ids
    chances: Reals  # see `mark_chances`
    padding: int  # library images that stand in for what a good page spared its reader
    noise: float  # the log likelihood of the marks if they have nothing to do with the images
    direction: Vectors  # what sets the yes images apart
    coherence: float  # the chance that a yes is more like the other yes images than a passed-over image is
    tightness: float  # the mean cosine between yes images

    fingerprint: int  # the same when a person repeats a search, mark for mark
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


def fit_sheets(sheets: Sequence[Sheet], membership: Reals, prevalence: float) -> list[Fit]:
    """`membership` runs through every sheet's images; `prevalence` is the category's share of the library."""
    if not sheets:
        return []
    lengths, padding, liked, noise = np.array([(len(s.images), s.padding, len(s.yes), s.noise) for s in sheets]).T
    sheet_of = np.repeat(np.arange(len(sheets)), lengths.astype(int))
    marks, weights = np.concatenate([s.marks for s in sheets]), np.concatenate([s.weights for s in sheets])
    by_sheet = csr_array(
        (weights, np.arange(len(marks)), np.append(0, np.cumsum(lengths, dtype=int))), (len(sheets), len(marks))
    )
    member, other = np.stack([sheet.chances for sheet in sheets], axis=1)[:, sheet_of, marks]
    marked = by_sheet @ np.log(other + membership[:, None].astype(np.float32) * (member - other))
    passing = np.log1p(-prevalence * HIT - (1 - prevalence) * FALSE_ALARM)
    held = np.bincount(sheet_of, membership, len(sheets))
    log_ratios = marked + np.outer(padding, passing) - noise[:, None]
    as_shown = marked + np.outer(np.clip(FEWEST_OTHERS - (lengths - held), 0, padding), passing)
    tops = log_ratios.max(axis=1)

    on_page = (held + padding * prevalence) / (lengths + padding).clip(1)
    in_library, in_page = (np.log(0.1 + 0.9 * membership / (share + 1e-6)) for share in (prevalence, on_page[sheet_of]))
    enrichment = by_sheet @ ((in_library - in_page) * (marks == YES)) * np.minimum(1, ENRICHING_MARKS / liked.clip(1))
    by_style, by_style_shown = (np.exp(logs - logs.max(axis=1, keepdims=True)) for logs in (log_ratios, as_shown))
    return list(map(Fit, tops.tolist(), by_style, by_style_shown, enrichment.tolist()))


def prepare(ballot: Ballot, library: Library) -> Sheet:
    kept = (ballot.votes != UNSURE) & library.space.holds(ballot.images)
    images, votes = ballot.images[kept], ballot.votes[kept]
    is_yes = votes == YES
    weights = np.where(is_yes & ballot.prompted[kept], PROMPTED_WEIGHT, 1).astype(np.float32)
    yes, no, seen = (float(weights[votes == vote].sum()) for vote in (YES, NO, SEEN))
    padding = int(np.clip(PASSED_PER_YES * (yes - no) - seen, 0, yes + no + seen))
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
        fingerprint=hash((ballot.user, ballot.query, frozenset(zip(images.tolist(), votes.tolist(), strict=True)))),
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
