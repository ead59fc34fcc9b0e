"""Random audits of a category or of a campaign's labels. They judge it as it was when the sample was drawn."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.library.models import Image
from cbvir.library.scope import scope_for
from search import index
from search.space import Ids
from taxonomy import queries
from taxonomy.campaigns import access, estimates, running, sampling
from taxonomy.campaigns.models import Campaign, Choice, Estimate, Subject

USUAL_SIZE, SMALLEST, LARGEST = 200, 10, 10_000
MOST_VOTES = 5
# Of the sample: members, the non-members that look most like them, and the rest. Missed members are mostly near.
SHARES = (0.35, 0.3, 0.35)
NEAR_PER_MEMBER = 2
TYPICAL = 1000

# The audit, its choices, the strata, and for each sampled image its id, stratum and claimed answer.
Drawn = tuple[Campaign, list[Choice], list[Ids], dict[str, Ids]]


def start(
    actor: User,
    *,
    category: int | None = None,
    campaign: int | None = None,
    size: int = USUAL_SIZE,
    votes: int = 1,
    **settings: Any,
) -> Campaign:
    """Of either a category or a campaign, by id. `settings` are those of `running.apply_settings`."""
    actor.require(Role.CURATOR)
    if not SMALLEST <= size <= LARGEST:
        raise Invalid("An audit takes from {smallest} to {largest:,} images.", smallest=SMALLEST, largest=LARGEST)
    if not 1 <= votes <= MOST_VOTES:
        raise Invalid("An audit takes from 1 to {most_votes} votes on each image.", most_votes=MOST_VOTES)
    if category and not campaign:
        audit, choices, strata, sample = _of_category(actor, category, size)
    elif campaign and not category:
        audit, choices, strata, sample = _of_campaign(actor, access.campaign(actor, campaign), size)
    else:
        raise Invalid("Name either a category or a campaign to audit.")
    audit.kind, audit.votes = Campaign.Kind.AUDIT, votes
    running.apply_settings(audit, **settings)
    sources = list(scope_for(actor).images().values_list("location__source", flat=True).distinct())
    data, sizes = Subject.pack(ids=np.sort(sample["order"]), **sample), list(map(len, strata))
    with transaction.atomic():
        return running.record_start(
            actor, audit, choices, Subject(data=data, facts={"sizes": sizes, "sources": sources})
        )


def _of_category(actor: User, category_id: int, size: int) -> Drawn:
    """Estimates precision and recall among the images that the curator may see."""
    category, scope, rng = queries.category(actor, category_id), scope_for(actor), np.random.default_rng()
    members = np.fromiter(queries.memberships_in(scope).filter(category=category).values_list("image", flat=True), int)
    if not len(members):
        raise Invalid("“{name}” has no members to audit.", name=category.name)
    space, others = index.embeddings(scope), np.setdiff1d(access.ids_in(scope), members)
    near = others[:0]
    if len(typical := space.within(members).sample(TYPICAL, rng)):
        near = space.within(others).nearest(space.centred(typical).mean(axis=0)[None], NEAR_PER_MEMBER * len(members))[
            0
        ]
    strata = [members, near, np.setdiff1d(others, near)]
    order, stratum = sampling.draw(strata, SHARES, size, rng)
    audit = Campaign(title=f"Is this “{category.name}”?", instructions=category.description)
    choices = [Choice(name=category.name, category=category)]
    return audit, choices, strata, {"order": order, "stratum": stratum, "claim": np.minimum(stratum, 1)}


def _of_campaign(actor: User, campaign: Campaign, size: int) -> Drawn:
    """Estimates the share of right labels, among all the images and among those under a label."""
    if campaign.is_audit:
        raise Invalid("This is an audit already.")
    estimate = estimates.current(campaign)
    ids, label = estimate.array("ids"), estimate.array("label")
    is_labelled = (label >= 0) & np.isin(ids, access.ids_in(scope_for(actor)))
    if not is_labelled.any():
        raise Invalid("The campaign has no labels to audit yet.")
    is_none = label == len(campaign.labels)
    strata = [ids[is_labelled & ~is_none], ids[is_labelled & is_none]]
    # Each gets at least a quarter, so that a rare label is measured too.
    share = float(np.clip(len(strata[0]) / is_labelled.sum(), 0.25, 0.75)) if len(strata[1]) else 1 - 1e-9
    order, stratum = sampling.draw(strata, (share, 1 - share), size, np.random.default_rng())
    audit = Campaign(title=campaign.title, instructions=campaign.instructions, audited=campaign)
    choices = [Choice(name=c.name, category_id=c.category_id, examples=c.examples) for c in campaign.choices.all()]
    claim = label[np.searchsorted(ids, order)]
    return audit, choices, strata, {"order": order, "stratum": stratum, "claim": claim}


def report(actor: User, audit: Campaign, estimate: Estimate) -> dict[str, Any] | None:
    """None for a curator from whom some of the audited images are hidden: the figures would tell of those."""
    subject, filters = audit.subject, scope_for(actor).filters
    audited = Image.objects.filter(location__source__in=subject.facts["sources"])
    if filters and audited.exclude(Q(*filters)).exists():
        return None
    sizes, stratum, none = np.array(subject.facts["sizes"]), subject.array("stratum"), len(audit.labels)
    verdict = estimate.array("label")[np.searchsorted(estimate.array("ids"), subject.array("order"))]

    def tally(rows: Any) -> Ids:
        return np.bincount(stratum[rows & (verdict >= 0)], minlength=len(sizes))

    judged, agrees = tally(True), verdict == subject.array("claim")
    # Past the first stratum the claim is "none", so there a hit is an image that was missed.
    hits = tally(np.where(stratum == 0, agrees, verdict != none))
    measures = {
        "precision": lambda totals: totals[..., 0] / sizes[0],
        "accuracy": lambda totals: (totals[..., 0] + sizes[1:].sum() - totals[..., 1:].sum(axis=-1)) / sizes.sum(),
    }
    if none == 1:
        measures["recall"] = lambda totals: totals[..., 0] / totals.sum(axis=-1)
    figures = {name: sampling.estimate(sizes, judged, hits, measure) for name, measure in measures.items()}
    shown = {name: figure and asdict(figure) for name, figure in figures.items()}
    return {"population": int(sizes.sum()), "judged": int(judged.sum()), "recall": None} | shown
