"""PicHunter (Cox and others, 2000): a posterior over targets, and the display that is expected to narrow it most."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from feedback.learners.base import Page
from feedback.learners.ranking import NamedLearner, Request, Scores, normalised
from feedback.votes import NO, YES, Votes
from search.space import Ids, best

SIGMA = 0.15  # how blurred the searcher's sense of distance is, where random images are 1 apart
LAPSE = 0.2  # the share of marks taken to be made at random
KEYWORD_WEIGHT = 0.5
DISPLAYS_TRIED = 24
LIKELIEST = 300  # the targets over which displays are drawn and compared


def pick_chances(distances: Scores, sigma: float = SIGMA) -> Scores:
    """The user model, (shown, n): the chance that each image is picked as the nearest, given each of n targets."""
    return (1 - LAPSE) * normalised(-distances.T / sigma).T + LAPSE / len(distances)


def log_likelihood(distances: Scores, votes: Votes, sigma: float = SIGMA) -> Scores:
    """Of one page's marks given each target, (n,). A yes picks the nearest, and a no the farthest."""
    nearest, farthest = pick_chances(distances, sigma), pick_chances(-distances, 2 * sigma)
    return np.log(nearest[votes == YES]).sum(axis=0) + np.log(farthest[votes == NO]).sum(axis=0)


def expected_entropy(posterior: Scores, distances: Scores, display: Ids) -> float:
    """Of the posterior once the searcher has picked from `display`, whose (shown, n) distances are given.

    If the target is on display the search ends, with no entropy left.
    """
    joint = pick_chances(distances) * posterior
    joint[:, display] = 0
    return float(entr(joint).sum() - entr(joint.sum(axis=1)).sum())


def keyword_overlap(these: Sequence[frozenset[str]], those: Sequence[frozenset[str]]) -> Scores:
    """The cosines between sets of keywords, (len(these), len(those)). An empty set overlaps nothing."""
    columns = {word: at for at, word in enumerate(frozenset().union(*these))}

    def incidence(sets: Sequence[frozenset[str]]) -> csr_array:
        cells = [(len(s) ** -0.5, row, columns[word]) for row, s in enumerate(sets) for word in s if word in columns]
        values, rows, at = np.array(cells).reshape(-1, 3).T
        return csr_array((values, (rows.astype(int), at.astype(int))), shape=(len(sets), len(columns)))

    return (incidence(these) @ incidence(those).T).toarray()


def _distances(request: Request, these: Ids, those: Ids) -> Scores:
    """Shared keywords bring images closer, though the searcher never sees or types them."""
    keywords = request.context.keywords
    return request.distances(these, those) - KEYWORD_WEIGHT * keyword_overlap(keywords(these), keywords(those))


class PicHunter(NamedLearner):
    """A page costs the images shown so far times the candidates."""

    def answer(self, request: Request) -> Page:
        turns = [turn for turn in request.evidence.turns if len(turn.shown)]
        ids = request.rng.permutation(request.candidates(request.centres(request.good)))
        logs = request.log_prior(ids)
        if turns:
            distances = _distances(request, np.concatenate([turn.shown for turn in turns]), ids)
            by_turn = np.split(distances, np.cumsum([len(turn.shown) for turn in turns])[:-1])
            logs = logs + sum(log_likelihood(rows, turn.votes) for rows, turn in zip(by_turn, turns, strict=True))
        likeliest = best(logs, max(LIKELIEST, request.size))
        ids, scores = ids[likeliest], normalised(logs)[likeliest]
        display = np.sort(_best_display(request, ids, logs[likeliest]))
        return Page(ids[display], scores[display].astype(np.float32))


def _best_display(request: Request, ids: Ids, logs: Scores) -> Ids:
    """The best of several displays drawn from the posterior, some faithfully and some almost greedily."""
    if len(ids) <= request.size:
        return np.arange(len(ids))
    blur = np.linspace(0, 1, DISPLAYS_TRIED)[:, None]
    displays = best(logs + blur * request.rng.gumbel(size=(DISPLAYS_TRIED, len(ids))), request.size)
    drawn = np.unique(displays)
    distances, posterior = _distances(request, ids[drawn], ids), normalised(logs)
    return min(displays, key=lambda one: expected_entropy(posterior, distances[np.searchsorted(drawn, one)], one))
