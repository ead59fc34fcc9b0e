"""Chooses a session's next page. It only reads, so no lock is held while a learner works."""

from typing import Any

import numpy as np

from cbvir.errors import Unavailable
from feedback.learners.base import Page
from feedback.learners.pool import first_of_each
from feedback.models import Goal, Round, Session
from feedback.sessions.learning import Learning
from feedback.sessions.past import Past
from feedback.sessions.query import inquiry_of
from feedback.shortlists import steering
from feedback.votes import YES
from search import index
from search.asking.inquiry import CALLED, Inquiry, Ranking
from search.asking.matches import Matches
from search.space import Ids, best

CLOSEST_EXAMPLES = 3
MOST_RERANKED = 300
RANK_OFFSET = 10  # of reciprocal-rank fusion: the higher, the less the very first places count
MARKS_TO_HALVE = 10  # after so many, the question's order counts half as much as the learner's


def next_round(session: Session, past: Past, number: int) -> Round:
    """Unsaved. The same session, past and number give the same page."""
    past = steering.steered(session, past)
    inquiry, size = inquiry_of(session, past.marks or {}), session.page_size
    learning = Learning(session, past, inquiry, number)
    if session.examples and not (len(learning.evidence.examples) or session.text or past.pages):
        raise Unavailable("That picture is not indexed yet. Try again in a moment.")

    # Until a mark is made, the question alone says what is likely. A named learner shows its own order untouched.
    is_unmarked = not (len(inquiry.liked) or len(inquiry.disliked))
    judges = not inquiry.is_plain or (not inquiry.is_exact and not session.method and session.goal == Goal.CATEGORY)
    if not (is_unmarked and judges) and inquiry.is_plain:
        page = learning.page(size)
    elif inquiry.is_plain:
        page = _divided(learning.page(size), _unspent(inquiry, learning).likely, size)
    else:
        page = _filled(_asked(session, inquiry, learning), inquiry, learning, size)

    matches = Matches(inquiry)
    if session.order != "best":
        by_date = np.array(matches.in_order(session.order)[: size + len(learning.spent)], np.int64)
        by_date = by_date[~np.isin(by_date, learning.spent)]
        page = _led_by(by_date, _without(page, inquiry.stacks.families(by_date)), size)
    indexed, images = index.coverage()
    is_counted = (is_unmarked and judges) or session.order != "best"
    outlook = {
        "likely": page.likely,
        "matches": matches.count if is_counted else None,
        "capped": is_counted and matches.is_capped,
        "matches_left": page.matches_left,
        "indexed": indexed,
        "images": images,
        "notice": inquiry.notice,
    }
    return Round(number=number, page=_hits(page, inquiry, learning), outlook=outlook)


def _unspent(inquiry: Inquiry, learning: Learning) -> Ranking:
    return inquiry.ranking.only(~np.isin(inquiry.ranking.ids, learning.spent))


def _asked(session: Session, inquiry: Inquiry, learning: Learning) -> Page:
    """The question's own order until there are marks, and then that order fused with the learner's.

    Learners compare whole pictures, so they have nothing to add to the search for a region.
    """
    ranking, size, evidence = _unspent(inquiry, learning), session.page_size, learning.evidence
    marks = len(inquiry.liked) + len(inquiry.disliked)
    has_aim = len(inquiry.liked) or len(evidence.examples) or evidence.text is not None
    if not (marks and has_aim) or inquiry.thing or session.method == "none":
        return Page(ranking.ids[:size], ranking.margins[:size], min(len(ranking.likely), size))

    likely = len(ranking.likely)
    pool = ranking.ids[: max(min(likely, MOST_RERANKED), 2 * size)]
    if inquiry.is_exact:
        learnt = learning.page(size)
    else:
        learnt = learning.page(2 * size, pool if likely >= size else np.union1d(pool, learning.page(size).ids))
    weight = 0 if inquiry.is_exact else MARKS_TO_HALVE / (MARKS_TO_HALVE + marks)
    ids = first_of_each(np.concatenate([learnt.ids, pool]))
    scores = _by_rank(ids, learnt.ids) + weight * _by_rank(ids, pool)
    called = ranking.ids[ranking.margins > CALLED / 2]
    scores += CALLED * np.isin(ids, called)
    order = best(scores, len(ids))
    order = order[inquiry.stacks.firsts(ids[order])][:size]
    page = Page(ids[order], scores[order], prompted=learnt.prompted)
    if learnt.likely is None:
        return page
    return _led_by(page.ids[np.isin(page.ids, np.union1d(called, learnt.ids[: learnt.likely]))], page, size)


def _by_rank(ids: Ids, ranked: Ids) -> Any:
    worth = {image: RANK_OFFSET / (RANK_OFFSET + place) for place, image in enumerate(ranked.tolist())}
    return np.array([worth.get(image, 0) for image in ids.tolist()], np.float32)


def _divided(page: Page, likely: Ids, size: int) -> Page:
    """The learner chooses a page better than the question's edge does, so the edge only sorts it.

    Once few likely matches are left, though, none may be kept back.
    """
    last_few = likely[~np.isin(likely, page.ids)] if len(likely) <= size / 2 else likely[:0]
    return _led_by(np.concatenate([page.ids[np.isin(page.ids, likely)], last_few]), page, size)


def _led_by(likely: Ids, page: Page, size: int) -> Page:
    """The likely images, and then the rest of the page."""
    ids = first_of_each(np.concatenate([likely[:size], page.ids]))[:size]
    score_of = dict(zip(page.ids.tolist(), page.scores.tolist(), strict=True))
    scores = np.array([score_of.get(image, page.scores.max(initial=0)) for image in ids.tolist()], np.float32)
    return Page(ids, np.minimum.accumulate(scores), min(len(likely), size), page.matches_left, page.prompted)


def _without(page: Page, ids: Ids) -> Page:
    kept = ~np.isin(page.ids, ids)
    return Page(page.ids[kept], page.scores[kept], prompted=page.prompted)


def _filled(page: Page, inquiry: Inquiry, learning: Learning, size: int) -> Page:
    """A question ranks a limited number of images, and a page is full while any are unseen."""
    if len(page.ids) == size:
        return page
    more = _without(learning.page(size), inquiry.stacks.families(page.ids)).ids[: size - len(page.ids)]
    scores = np.pad(page.scores, (0, len(more)), constant_values=page.scores.min(initial=0))
    return Page(np.concatenate([page.ids, more]), scores, page.likely, page.matches_left, page.prompted)


def _hits(page: Page, inquiry: Inquiry, learning: Learning) -> list[dict[str, Any]]:
    evidence, library = learning.evidence, inquiry.library
    liked = np.concatenate([evidence.examples, *(turn.shown[turn.votes == YES] for turn in evidence.turns)])
    indexed, like = page.ids[library.holds(page.ids)], {}
    if len(liked):
        closest = liked[best(library.centred(indexed) @ library.centred(liked).T, CLOSEST_EXAMPLES)]
        like = dict(zip(indexed.tolist(), closest.tolist(), strict=True))
    named, boxes = set(inquiry.stacks.families(inquiry.named).tolist()), inquiry.boxes(page.ids.tolist())
    return [
        {
            "id": image,
            "score": round(float(score), 4),
            "box": boxes.get(image),
            "why": {"like": like.get(image, []), "category": page.prompted.get(image), "named": image in named},
        }
        for image, score in zip(page.ids.tolist(), np.nan_to_num(page.scores), strict=True)
    ]
