"""Turns sessions with named, alternative labels into findings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np

from search.space import Space
from taxonomy.consensus.base import Consensus
from taxonomy.consensus.one_of import file_images
from taxonomy.pipeline.searches import Search


def gather(searches: Iterable[Search]) -> list[tuple[Search, ...]]:
    """One tuple for each question. Two files with mostly the same labels are batches of one question."""
    asked = defaultdict(list)
    for search in searches:
        asked[search.question].append(search)
    labels = {question: {search.ballot.anchor for search in own} for question, own in asked.items()}
    same = nx.Graph()
    same.add_edges_from(
        (a, b) for a in labels for b in labels if 2 * len(labels[a] & labels[b]) > min(len(labels[a]), len(labels[b]))
    )
    return [
        tuple(sorted((s for question in batches for s in asked[question]), key=lambda s: (s.time, s.ballot.id)))
        for batches in nx.connected_components(same)
    ]


def answer(question: Sequence[Search], space: Space) -> Consensus:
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
    findings = [
        replace(finding, ballots=frozenset(ballot.id for ballot in ballots if ballot.anchor == anchor))
        for anchor, finding in zip(anchors, filing.findings, strict=True)
    ]
    return Consensus(findings, [], filing.trust)
