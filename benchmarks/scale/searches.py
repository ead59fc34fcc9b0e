"""Simulated searches over HTTP, and the pages that an exact scan would have given them."""

import time
from dataclasses import dataclass, field
from typing import Any

import httpx
import numpy as np

from feedback.models import Session
from feedback.sessions.paging import next_round
from feedback.sessions.past import Past

PAGE = 25
WRONG = 0.1  # the share of wrong marks


@dataclass(frozen=True)
class Answered:
    """One round: all that had been shown and marked, the page that followed, and how long that took."""

    session: int
    past: Past
    page: list[int]
    milliseconds: float


@dataclass(frozen=True)
class Searches:
    """Each starts from an example, and wants the folder of its first result."""

    client: httpx.Client
    examples: list[int]
    rounds: int
    body: dict[str, Any] = field(default_factory=dict)

    def run(self) -> list[Answered]:
        return [answered for example in self.examples for answered in self._search(example)]

    def _search(self, example: int) -> list[Answered]:
        body = {"examples": [example], "page_size": PAGE, **self.body}
        state = self.client.post("/api/v1/sessions/", json=body).raise_for_status().json()
        rng, wanted, past, answered = np.random.default_rng(example), "", Past(), list[Answered]()
        while state["page"] and len(answered) < self.rounds:
            wanted = wanted or state["page"][0]["path"]
            marks = marks_for(state["page"], wanted, rng)
            past = Past([*past.pages, list(marks)], {**(past.marks or {}), **marks})
            body = {"round": state["round"], "marks": [{"image": i, "mark": mark} for i, mark in marks.items()]}
            start = time.perf_counter()
            response = self.client.post(f"/api/v1/sessions/{state['id']}/rounds/", json=body)
            milliseconds = 1000 * (time.perf_counter() - start)
            state = response.raise_for_status().json()
            answered.append(Answered(state["id"], past, [hit["id"] for hit in state["page"]], milliseconds))
        return answered


def marks_for(page: list[dict[str, Any]], wanted: str, rng: np.random.Generator) -> dict[int, str]:
    """A yes for the images that share a folder with the path `wanted`, and some mistakes."""
    fits = {hit["id"]: hit["path"].rpartition("/")[0] == wanted.rpartition("/")[0] for hit in page}
    return {image: "yes" if is_fit != (rng.random() < WRONG) else "no" for image, is_fit in fits.items()}


def agreement(rounds: list[Answered]) -> dict[str, Any]:
    """With the pages that this process makes from the same marks and the same random numbers."""
    shares, is_full = [], True
    for answered in rounds:
        session = Session.objects.get(pk=answered.session)
        if exact := next_round(session, answered.past, len(answered.past.pages) + 1).image_ids:
            shares.append(np.isin(exact, answered.page).mean())
        is_full &= len(answered.page) == len(exact)
    return {"recall": round(float(np.mean(shares)), 4) if shares else None, "pages_full": is_full}


def timing(rounds: list[Answered]) -> dict[str, float]:
    median, slow = np.percentile([answered.milliseconds for answered in rounds], [50, 95]).round(1).tolist()
    return {"round_ms": median, "round_p95_ms": slow}
