"""What a campaign has found, as far as one person's scope goes. Pages, API and commands show these."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet

from cbvir.accounts.models import Role, User
from cbvir.library.scope import scope_for
from feedback.models import Session
from search.space import Ids
from taxonomy.campaigns import access, audits, estimates
from taxonomy.campaigns.models import Campaign, Estimate, Flag, Grid, ModelVoter
from taxonomy.rows import batches

LABEL_COLUMNS = ("id", "image", "source", "label", "state", "confidence", "answers")


def brief(campaign: Campaign) -> dict[str, Any]:
    return {
        "id": campaign.pk,
        "kind": campaign.kind,
        "title": campaign.title,
        "answers_offered": campaign.words,
        "closed": campaign.is_closed,
    }


def for_member(actor: User, campaign: Campaign) -> dict[str, Any]:
    """`progress` runs from 0 to 1."""
    scope, choices = scope_for(actor), list(campaign.choices.all())
    shown = (
        scope.images().filter(pk__in=[i for choice in choices for i in choice.examples]).values_list("pk", flat=True)
    )
    estimate, visible = estimates.recent(campaign), set(shown)
    own = campaign.grids.filter(user=actor.pk).exclude(answered_at=None).values_list("answers", flat=True)
    return brief(campaign) | {
        "instructions": campaign.instructions,
        "examples": {choice.name: [image for image in choice.examples if image in visible] for choice in choices},
        "status": _status(campaign, estimate),
        "progress": _progress(campaign, estimate),
        "your_answers": sum(map(len, own)),
    }


def for_curator(actor: User, campaign: Campaign) -> dict[str, Any]:
    actor.require(Role.CURATOR)
    estimate, visible = estimates.current(campaign), access.ids_in(scope_for(actor))
    seen = np.isin(estimate.array("ids"), visible)
    label, answered, unsure = (estimate.array(name)[seen] for name in ("label", "answered", "unsure"))
    sizes = np.bincount(label[label >= 0], minlength=len(campaign.labels) + 1).tolist()
    categories = [*(choice.category_id for choice in campaign.choices.all()), None]
    return for_member(actor, campaign) | {
        "target": campaign.target,
        "budget": campaign.budget,
        "images": int(seen.sum()),
        "answered_images": int((answered > 0).sum()),
        "unsure_images": int(((unsure > 0) & (answered == 0)).sum()),
        "answers": int(answered.sum() + unsure.sum()),
        "expected_accuracy": estimate.facts["expected"],
        "labels": [
            {"label": word, "images": size, "category": category}
            for word, size, category in zip(campaign.words[:-1], sizes, categories, strict=True)
        ],
        "people": _people(campaign, estimate, visible),
        "models": list(
            _sessions(campaign).filter(user__in=ModelVoter.ids()).values_list("user__name", flat=True).distinct()
        ),
        "audits": list(campaign.audits.order_by("pk").values_list("pk", flat=True)),
        "audit": audits.report(actor, campaign, estimate) if campaign.is_audit else None,
    }


def grid_state(actor: User, campaign: Campaign, grid: Grid | None) -> dict[str, Any]:
    images = scope_for(actor).in_order(grid.images) if grid else []
    draft = grid.draft if grid else {}
    listed = [{"id": image.pk, "path": image.path, "answer": draft.get(image.pk)} for image in images]
    return {"grid": grid and grid.pk, "images": listed}


class Labels:
    """The visible images with their labels, by id or the least sure first. Rows are read a slice at a time."""

    def __init__(self, actor: User, campaign: Campaign, *, label: str = "", doubtful_first: bool = False) -> None:
        actor.require(Role.CURATOR)
        self._scope, self._words, estimate = scope_for(actor), campaign.words, estimates.current(campaign)
        self._of = {name: estimate.array(name) for name in ("ids", "label", "confidence", "answered", "unsure")}
        wanted = np.isin(self._of["ids"], access.ids_in(self._scope))
        if label:
            wanted &= self._of["label"] == campaign.number_of(label)
            wanted &= (self._of["label"] >= 0) | (self._of["unsure"] > 0)
        self._rows = np.flatnonzero(wanted)
        if doubtful_first:
            self._rows = self._rows[np.argsort(self._of["confidence"][self._rows], kind="stable")]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        return list(self._described(self._rows[part]))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in batches(self._rows):
            yield from self._described(np.array(batch))

    def _described(self, rows: Ids) -> Iterator[dict[str, Any]]:
        images = self._scope.images().filter(pk__in=self._of["ids"][rows].tolist())
        places = {pk: place for pk, *place in images.values_list("pk", "location__path", "location__source__name")}
        for pk, label, confidence, answered, unsure in zip(*(a[rows].tolist() for a in self._of.values()), strict=True):
            if pk in places:
                found = (self._words[label], _state(label, answered, unsure), round(confidence, 3))
                told = found if label >= 0 else (None, found[1], None)
                yield dict(zip(LABEL_COLUMNS, (pk, *places[pk], *told, answered), strict=True))


def flags(actor: User, campaign: Campaign) -> QuerySet[Flag]:
    actor.require(Role.CURATOR)
    visible = campaign.flags.filter(image__in=scope_for(actor).images())
    return visible.select_related("user", "image__location").order_by("-time", "pk")


def flag_row(flag: Flag) -> dict[str, Any]:
    return {"id": flag.image_id, "image": flag.image.path, "user": flag.user.name, "note": flag.note, "time": flag.time}


def _state(label: int, answered: int, unsure: int) -> str:
    if answered:
        return "answered" if label >= 0 else "tied"
    return "unsure" if unsure else "predicted" if label >= 0 else "unasked"


def _status(campaign: Campaign, estimate: Estimate) -> str:
    if campaign.is_closed:
        return "closed"
    if estimate.facts["is_sure"]:
        return "sure"
    if campaign.budget and campaign.given >= campaign.budget:
        return "spent"
    return "asking" if len(estimate.array("order")) else "finished"


def _progress(campaign: Campaign, estimate: Estimate) -> float:
    """Doubt falls about geometrically, so its logarithm is what moves evenly."""
    from taxonomy.consensus.one_of.asking import CAUTION

    if _status(campaign, estimate) != "asking":
        return 1.0
    looked_at = (
        np.minimum(estimate.array("answered") + estimate.array("unsure"), campaign.votes).mean() / campaign.votes
    )
    doubt = max(1 - (estimate.facts["expected"] or 0), 1e-6)
    sureness = np.log(doubt) / np.log((1 - campaign.target) / CAUTION)
    return round(float(min(max(looked_at, sureness, campaign.given / (campaign.budget or np.inf)), 0.99)), 2)


def _sessions(campaign: Campaign) -> QuerySet[Session]:
    return Session.objects.filter(question=campaign.question)


def _people(campaign: Campaign, estimate: Estimate, visible: Ids) -> list[dict[str, Any]]:
    seen, counts = set(visible.tolist()), Counter[tuple[int, str]]()
    for user, name, answers in campaign.grids.exclude(answered_at=None).values_list("user", "user__name", "answers"):
        counts[user, name] += sum(int(image) in seen for image in answers)
    accuracy = estimate.facts["accuracy"]
    return [
        {"name": name, "answers": n, "accuracy": accuracy.get(str(user))}
        for (user, name), n in counts.most_common()
        if n
    ]
