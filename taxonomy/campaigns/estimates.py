"""Keeps a campaign's estimate: its labels so far, and what to ask next.

Arrays: `ids`, and for each its `label`, `confidence`, `answered` and `unsure`; and the `order` and `again` of a plan.
Facts: `basis`, `clock`, `batch`, `is_sure`, `expected`, and `accuracy` by user.
"""

from typing import Any

import numpy as np
from django.db.models import Max

from cbvir import leases
from cbvir.errors import Unavailable
from cbvir.library.scope import Scope
from feedback.models import Session
from search import index, recipes
from taxonomy.campaigns import sampling
from taxonomy.campaigns.models import Campaign, Estimate

Contents = tuple[dict[str, Any], dict[str, Any]]


def current(campaign: Campaign) -> Estimate:
    """Up to date with every answer."""
    stored = Estimate.objects.filter(campaign=campaign).first()
    return stored if stored and is_current(campaign, stored) else renew(campaign)


def recent(campaign: Campaign) -> Estimate:
    """Good enough to ask by. One that says to stop must be up to date."""
    stored = Estimate.objects.filter(campaign=campaign).first()
    return stored if stored and used_share(campaign, stored) < 1 and not stored.facts["is_sure"] else current(campaign)


def used_share(campaign: Campaign, estimate: Estimate) -> float:
    return (campaign.clock - estimate.facts["clock"]) / estimate.facts["batch"]


def is_current(campaign: Campaign, estimate: Estimate) -> bool:
    return bool(estimate.facts["basis"] == _basis(campaign))


def renew(campaign: Campaign) -> Estimate:
    with leases.exclusive(f"campaign {campaign.pk}", wait=True):
        campaign.refresh_from_db(fields=["clock", "target"])
        stored = Estimate.objects.filter(campaign=campaign).first()
        if stored and is_current(campaign, stored):
            return stored
        basis = _basis(campaign)  # read before the marks, so that an answer in between is never missed
        arrays, facts = _of_audit(campaign) if campaign.is_audit else _of_labelling(campaign)
        facts |= {"basis": basis, "clock": campaign.clock}
        estimate = Estimate(campaign_id=campaign.pk, data=Estimate.pack(**arrays), facts=facts)
        estimate.save()
        return estimate


def _basis(campaign: Campaign) -> list[Any]:
    from taxonomy.campaigns import labelling

    marks = Session.objects.filter(question=campaign.question).aggregate(last=Max("revision"))["last"]
    images = labelling.stamp(campaign, index.embeddings(Scope()))
    return [campaign.clock, campaign.target, marks, images, recipes.active_model().pk]


def _of_labelling(campaign: Campaign) -> Contents:
    from taxonomy.campaigns import labelling
    from taxonomy.consensus.one_of.asking import plan

    if not (found := labelling.label(campaign, index.embeddings(Scope()))):
        raise Unavailable("None of this campaign's images is present and indexed just now.")
    replaced = campaign.grids.exclude(answered_at=None).values_list("replaced", flat=True)
    checked = np.array([int(image) for own in replaced for image in own], np.int64)
    planned = plan(found, campaign.target, leads=campaign.subject.array("leads"), checked=checked, seed=campaign.pk)
    arrays = {name: getattr(found, name) for name in ("label", "confidence", "answered", "unsure")}
    accuracy = found.answers.accuracy(found.fitted.belief).tolist() if found.fitted else []
    return arrays | {"ids": found.pool.ids, "order": planned.order, "again": planned.again}, {
        "batch": planned.batch,
        "is_sure": planned.is_sure,
        "expected": planned.expected if found.fitted else None,
        "accuracy": dict(zip(map(str, found.answers.user_ids.tolist()), accuracy, strict=True)),
    }


def _of_audit(audit: Campaign) -> Contents:
    """By majority alone: an audit must not lean on the looks that it is there to check."""
    from taxonomy.campaigns import labelling
    from taxonomy.consensus.one_of.asking import MOST_ANSWERS, MOST_UNSURE

    ids, order, rows = audit.subject.array("ids"), audit.subject.array("order"), labelling.rows_of(audit)
    answers, named = rows.answers(len(audit.labels)), np.zeros((len(ids), len(audit.labels) + 1), np.int64)
    named[np.searchsorted(ids, answers.image_ids)] = answers.named
    label, answered = sampling.verdicts(named), named.sum(axis=1)
    unsure = np.bincount(np.searchsorted(ids, rows.hesitations()), minlength=len(ids))
    is_open = ((answered < audit.votes) | (label < 0)) & (answered < MOST_ANSWERS) & (unsure < MOST_UNSURE)
    arrays = {"ids": ids, "label": label, "confidence": named.max(axis=1) / answered.clip(1), "answered": answered}
    arrays |= {"unsure": unsure, "order": order[is_open[np.searchsorted(ids, order)]], "again": ids[:0]}
    return arrays, {"batch": 1, "is_sure": False, "expected": None, "accuracy": {}}
