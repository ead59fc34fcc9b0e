"""What members do in a campaign. Nothing here tells them of anybody else's answers."""

from collections.abc import Collection, Mapping
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.celery import wake
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library.scope import scope_for
from cbvir.text import one_line
from search.space import Ids
from taxonomy.campaigns import estimates, marks
from taxonomy.campaigns.models import FLAGGED, Campaign, Estimate, Flag, Grid
from taxonomy.rows import batches

USUAL_GRID, LARGEST_GRID = 12, 1000
HELD_FOR = timedelta(minutes=15)  # then an open grid's images may go to somebody else
LONGEST_NOTE = 1000
PLAN_AHEAD_FROM = 0.5  # of a plan's batch


def next_grid(actor: User, campaign: Campaign, size: int = USUAL_GRID) -> Grid | None:
    """Their open grid, or else a new one. None if there is nothing to ask them."""
    actor.require(Role.MEMBER)
    if not 1 <= size <= LARGEST_GRID:
        raise Invalid("A grid holds from 1 to {largest_grid:,} images.", largest_grid=LARGEST_GRID)
    if campaign.is_closed:
        return None
    if grid := _own(actor, campaign).filter(answered_at=None).first():
        if _seen(actor, grid.images):
            return grid
        grid.delete()
    estimate = estimates.recent(campaign)
    if (grid := _deal(actor, campaign, estimate, size)) or estimates.is_current(campaign, estimate):
        return grid
    return _deal(actor, campaign, estimates.current(campaign), size)


@transaction.atomic
def answer(actor: User, campaign: Campaign, words: Mapping[int, str], grid_id: int | None = None) -> Grid:
    """Images of the grid that get no answer are skipped. Without a grid, any of the campaign's images can be answered.

    Sending a grid again with the same answers stores nothing twice.
    """
    _lock_for(actor, campaign)
    answers = {image: campaign.number_of(word) for image, word in words.items()}
    stored = {str(image): number for image, number in answers.items()}
    if grid_id is None:
        if not answers:
            raise Invalid("There are no answers to record.")
        _own(actor, campaign).filter(answered_at=None).delete()
        grid = Grid(campaign=campaign, user=actor, images=list(answers))
    elif (grid := _own_grid(actor, campaign, grid_id)).answered_at is not None:
        if grid.answers != stored:
            raise Conflict("This grid has been answered already. Undo it to change the answers.")
        return grid
    if strangers := set(answers) - set(grid.images):
        raise Invalid("Image {strangers} is not on this grid.", strangers=min(strangers))
    require_asked_about(actor, campaign, answers)

    replaced = marks.give(actor, campaign, actor, answers)
    _advance(campaign, len(grid.images), len(answers))
    grid.answers, grid.replaced, grid.answered_at = stored, {str(i): n for i, n in replaced.items()}, campaign.clock
    grid.save()
    log.record(actor, "campaign.answered", campaign, grid=grid.pk, answers=len(answers))
    estimate = Estimate.objects.defer("data").filter(campaign=campaign).first()
    if estimate and not campaign.is_audit and estimates.used_share(campaign, estimate) >= PLAN_AHEAD_FROM:
        wake("taxonomy.campaigns.tasks.plan_ahead", campaign.pk)
    return grid


def last_answered(actor: User, campaign: Campaign) -> Grid | None:
    return _own(actor, campaign).exclude(answered_at=None).order_by("answered_at").last()


@transaction.atomic
def undo(actor: User, campaign: Campaign, grid_id: int) -> None:
    """Withdraws their last grid's answers, and opens it again with those as a draft. Twice is the same as once."""
    _lock_for(actor, campaign)
    if (grid := _own_grid(actor, campaign, grid_id)).answered_at is None:
        return
    if grid != last_answered(actor, campaign):
        raise Conflict("Only your last grid can be undone. Undo the later ones first.")
    marks.withdraw(actor, campaign, actor, [int(image) for image in grid.answers])
    marks.give(actor, campaign, actor, {int(image): number for image, number in grid.replaced.items()})
    _advance(campaign, len(grid.images), -len(grid.answers))
    _own(actor, campaign).filter(answered_at=None).delete()
    grid.images, grid.answered_at, grid.replaced, grid.dealt = grid.images[:LARGEST_GRID], None, {}, timezone.now()
    grid.save()
    log.record(actor, "campaign.undone", campaign, grid=grid.pk)


@transaction.atomic
def flag(actor: User, campaign: Campaign, image: int, note: str) -> None:
    """Tells the curators that something is wrong with an image. It is no answer."""
    actor.require(Role.MEMBER)
    require_asked_about(actor, campaign, [image])
    note = one_line(note, "The note", LONGEST_NOTE, required=False)
    Flag.objects.update_or_create(campaign=campaign, user=actor, image_id=image, defaults={"note": note})
    log.record(actor, FLAGGED, campaign, image=image, note=note)


def require_asked_about(actor: User, campaign: Campaign, images: Collection[int]) -> None:
    ids = np.fromiter(images, np.int64)
    if strangers := set(images) - _seen(actor, ids[np.isin(ids, campaign.subject.array("ids"))].tolist()):
        raise Invalid("This campaign has no image {strangers}.", strangers=min(strangers))


@transaction.atomic
def _deal(actor: User, campaign: Campaign, estimate: Estimate, size: int) -> Grid | None:
    from taxonomy.consensus.one_of.asking import askable

    campaign.refresh_from_db(fields=["given", "clock"], from_queryset=Campaign.objects.select_for_update())
    if opened := _own(actor, campaign).filter(answered_at=None).first():
        return opened
    held = _images_of(campaign.grids.filter(answered_at=None, dealt__gt=timezone.now() - HELD_FOR))
    if campaign.budget:
        size = min(size, campaign.budget - campaign.given - len(held))
    if size <= 0 or estimate.facts["is_sure"]:
        return None
    done, times = np.unique(_images_of(_own(actor, campaign)), return_counts=True)
    # The plan knows nothing of the answers that came after it, so their images wait for the next one.
    waiting = [held, done[times > 1], _images_of(campaign.grids.filter(answered_at__gt=estimate.facts["clock"]))]
    order = estimate.array("order")
    order = order[askable(order, estimate.array("again"), done) & ~np.isin(order, np.concatenate(waiting))]
    images: list[int] = []
    for batch in batches(order.tolist()):
        seen = _seen(actor, batch)
        if len(images := images + [image for image in batch if image in seen]) >= size:
            break
    return Grid.objects.create(campaign=campaign, user=actor, images=images[:size]) if images else None


def _lock_for(actor: User, campaign: Campaign) -> None:
    actor.require(Role.MEMBER)
    campaign.refresh_from_db(fields=["given", "clock", "is_closed"], from_queryset=Campaign.objects.select_for_update())
    if campaign.is_closed:
        raise Conflict("This campaign is closed, and takes no more answers.")


def _advance(campaign: Campaign, images: int, answers: int) -> None:
    campaign.clock, campaign.given = campaign.clock + images, campaign.given + answers
    campaign.save(update_fields=["clock", "given"])


def _own(actor: User, campaign: Campaign) -> QuerySet[Grid]:
    return campaign.grids.filter(user=actor)


def _own_grid(actor: User, campaign: Campaign, grid_id: int) -> Grid:
    if grid := _own(actor, campaign).filter(pk=grid_id).first():
        return grid
    raise NotFound("You have no grid {grid_id} in this campaign.", grid_id=grid_id)


def _images_of(grids: QuerySet[Grid]) -> Ids:
    return np.array([image for images in grids.values_list("images", flat=True) for image in images], np.int64)


def _seen(actor: User, images: Collection[int]) -> set[int]:
    visible = scope_for(actor).images()
    return {pk for batch in batches(images) for pk in visible.filter(pk__in=batch).values_list("pk", flat=True)}
