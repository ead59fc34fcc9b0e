"""Turns sessions with named, alternative labels into findings: those of imported files, and of campaigns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from search.space import NO_IDS, Ids, Space
from taxonomy.campaigns import labelling
from taxonomy.campaigns.models import QUESTION_PREFIX, Campaign
from taxonomy.consensus.base import Consensus, Finding
from taxonomy.consensus.one_of import file_images
from taxonomy.consensus.one_of.filer import Filer
from taxonomy.pipeline.searches import Search

Question = tuple[Search, ...]


@dataclass(frozen=True, eq=False)
class Answer:
    findings: dict[str, Finding]  # by anchor
    trust: Mapping[int, float]
    settled: Ids  # images on which a campaign's people gave a firm answer
    filer: Filer | None = None  # a campaign's, which holds for as long as its `labelling.stamp` does
    stamp: int = 0


class Panel:
    """Remembers each question's answer, so that an unchanged finding stays the same object."""

    def __init__(self) -> None:
        self._space: Space | None = None
        self._answers: dict[Question, Answer] = {}
        self._overruled: dict[tuple[Finding, Answer], Finding] = {}

    def join(self, found: Consensus, searches: Mapping[int, Search], space: Space) -> Consensus:
        """The crowd's findings and then the questions'.

        A direct answer outranks what came before it: an image that a campaign's people put elsewhere leaves the
        crowd's finding for that category, and those of files and earlier campaigns.
        """
        before, overruled = self._answers, self._overruled
        known = before if self._space and (space is self._space or np.array_equal(space.ids, self._space.ids)) else {}
        campaigns = {campaign.question: campaign for campaign in Campaign.objects.order_by("pk")}
        rank = {question: position for position, question in enumerate(campaigns)}
        asked = sorted(gather(s for s in searches.values() if s.question), key=lambda q: rank.get(q[0].question, -1))
        self._answers = {
            q: known.get(q) or _answer(q, campaigns.get(q[0].question), space, before.get(q)) for q in asked
        }
        self._space, self._overruled = space, {}

        findings, places, trust = list(found.findings), defaultdict(list), dict[int, float]()
        for place, finding in enumerate(findings if asked else ()):
            for anchor in {searches[session].ballot.anchor for session in finding.ballots}:
                places[anchor].append(place)
        for answer in self._answers.values():
            trust |= answer.trust
            for anchor, own in answer.findings.items():
                for place in places[anchor] if len(answer.settled) else ():
                    key = findings[place], answer
                    kept = overruled.get(key) or _without(findings[place], np.setdiff1d(answer.settled, own.members))
                    findings[place] = self._overruled[key] = kept
                places[anchor].append(len(findings))
                findings.append(own)
        return replace(found, findings=findings, trust={**trust, **found.trust})


def gather(searches: Iterable[Search]) -> list[Question]:
    """One tuple for each question. Two files with mostly the same labels are batches of one question."""
    asked = defaultdict(list)
    for search in searches:
        asked[search.question].append(search)
    labels = {q: {s.ballot.anchor for s in own} for q, own in asked.items() if not q.startswith(QUESTION_PREFIX)}
    same = nx.empty_graph(list(asked))
    same.add_edges_from(
        (a, b) for a in labels for b in labels if 2 * len(labels[a] & labels[b]) > min(len(labels[a]), len(labels[b]))
    )
    return [
        tuple(sorted((s for question in batches for s in asked[question]), key=lambda s: (s.time, s.ballot.id)))
        for batches in nx.connected_components(same)
    ]


def _answer(question: Question, campaign: Campaign | None, space: Space, before: Answer | None) -> Answer:
    """`before` is the answer to the same marks, before the library changed."""
    if campaign is None:
        return _of_files(question, space)
    stamp = labelling.stamp(campaign, space)
    if before and before.filer and before.stamp == stamp:
        filer = before.filer
    elif found := labelling.label(campaign, space):
        filer = Filer(found)
    else:
        return Answer({}, {}, NO_IDS)
    newcomers = NO_IDS if campaign.is_audit else space.ids[space.ids > campaign.subject.facts["newest"]]
    filing = filer.filing(newcomers, space)
    anchor_of = {search.label: search.ballot.anchor or "" for search in question}
    findings = {
        anchor_of[label]: f for label, f in zip(campaign.labels, filing.findings, strict=True) if label in anchor_of
    }
    return Answer(_backed(findings, question), filing.trust, filer.settled, filer, stamp)


def _of_files(question: Question, space: Space) -> Answer:
    ballots = [search.within(space) for search in question]
    anchors = sorted({ballot.anchor or "" for ballot in ballots})
    lengths = [len(ballot.images) for ballot in ballots]
    filing = file_images(
        np.concatenate([ballot.images for ballot in ballots]),
        np.repeat([ballot.user for ballot in ballots], lengths),
        np.repeat([anchors.index(ballot.anchor or "") for ballot in ballots], lengths),
        np.concatenate([ballot.votes for ballot in ballots]),
        len(anchors),
        space,
    )
    return Answer(_backed(dict(zip(anchors, filing.findings, strict=True)), question), filing.trust, NO_IDS)


def _backed(findings: Mapping[str, Finding], question: Sequence[Search]) -> dict[str, Finding]:
    return {
        anchor: replace(finding, ballots=frozenset(s.ballot.id for s in question if (s.ballot.anchor or "") == anchor))
        for anchor, finding in findings.items()
    }


def _without(finding: Finding, images: Ids) -> Finding:
    kept = ~np.isin(finding.members, images)
    return replace(
        finding, members=finding.members[kept], confidence=finding.confidence[kept], voted=finding.voted[kept]
    )
