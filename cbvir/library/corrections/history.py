"""Making and undoing corrections, and what a curator may see of them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone
from more_itertools import sliced

from cbvir import log, revisions
from cbvir.accounts.models import OPERATOR, Role, User
from cbvir.errors import Conflict, Forbidden, NotFound
from cbvir.library.corrections import applying, fields
from cbvir.library.corrections.planning import BATCH, REVISION, Plan
from cbvir.library.finding import known_in
from cbvir.library.models import Change, Correction
from cbvir.library.scope import scope_for

State = Correction.State
DRAFT_LIFETIME = timedelta(days=1)


def correct(actor: User, plan: Plan) -> Correction | None:
    """None if the plan changes nothing."""
    return publish(actor, draft(actor, plan).pk) if plan.changes else None


def draft(actor: User, plan: Plan) -> Correction:
    """Stores the plan in short transactions. It has no effect until it is published."""
    actor.require(Role.CURATOR)
    Correction.objects.filter(state=State.DRAFT, time__lt=timezone.now() - DRAFT_LIFETIME).delete()
    correction = Correction.objects.create(actor_id=actor.pk, origin=plan.origin, based_on=plan.based_on)
    for batch in sliced(plan.changes, BATCH):
        Change.objects.bulk_create(
            Change(correction=correction, image_id=image, field=name, before=before, after=after, follows_file=follows)
            for image, _, name, before, after, follows in batch
        )
    return correction


def publish(actor: User, correction_id: int) -> Correction:
    """All of a draft, or nothing if another curator has changed one of its fields since it was made."""
    with transaction.atomic():
        revision = revisions.advance(REVISION)
        correction = _wholly_visible(actor, correction_id)
        if correction.state == State.DRAFT:
            newer = Change.objects.filter(
                image=OuterRef("image"), field=OuterRef("field"), correction__turned__gt=correction.based_on
            )
            if clash := correction.changes.filter(Exists(newer)).first():
                label = fields.LABELS[clash.field].lower()
                raise Conflict(
                    "The {label} of {name} was corrected meanwhile. Preview yours again.",
                    label=label,
                    name=clash.image.name,
                )
            correction.made, correction.time = revision, timezone.now()
        _turn(actor, correction, State.STANDING, revision)
    applying.catch_up()
    return correction


def undo(actor: User, correction_id: int) -> Correction:
    """Later corrections of the same fields stand. `publish` makes it hold again."""
    with transaction.atomic():
        revision = revisions.advance(REVISION)
        correction = _wholly_visible(actor, correction_id)
        if correction.state == State.DRAFT:
            raise Conflict("This is only a preview. It has changed nothing.")
        _turn(actor, correction, State.UNDONE, revision)
    applying.catch_up()
    return correction


def _turn(actor: User, correction: Correction, state: Correction.State, revision: int) -> None:
    if correction.state != state:
        correction.state, correction.turned, correction.reached = state, revision, 0
        correction.save()
        log.record(actor, "correction.made" if state == State.STANDING else "correction.undone", correction)


def _wholly_visible(actor: User, correction_id: int) -> Correction:
    correction = one(actor, correction_id)
    if changes(actor).filter(correction=correction).count() < correction.changes.count():
        raise Forbidden("This correction also covers pictures that you may not see. Ask an admin.")
    return correction


def changes(actor: User) -> QuerySet[Change]:
    """Those of the images that the curator may see, drafts included."""
    actor.require(Role.CURATOR)
    scope, found = scope_for(actor), Change.objects.all()
    return found.filter(image__in=known_in(scope)) if scope.filters else found


def of_image(actor: User, image_id: int) -> QuerySet[Change]:
    made = changes(actor).filter(image=image_id, correction__made__gt=0)
    return made.select_related("correction__actor", "image__location").order_by("-correction__made", "pk")


def of_correction(actor: User, correction: Correction) -> QuerySet[Change]:
    found = changes(actor).filter(correction=correction).select_related("correction__actor", "image__location")
    return found.order_by("image_id", "field")


def listed(actor: User) -> QuerySet[Correction]:
    """Newest first."""
    visible = Correction.objects.filter(Exists(changes(actor).filter(correction=OuterRef("pk"))), made__gt=0)
    return visible.select_related("actor").order_by("-made")


def one(actor: User, correction_id: int) -> Correction:
    own_drafts = Correction.objects.filter(state=State.DRAFT, actor=actor.pk)
    if found := listed(actor).filter(pk=correction_id).first() or own_drafts.filter(pk=correction_id).first():
        return found
    raise NotFound("There is no correction {correction_id}.", correction_id=correction_id)


def described(actor: User, corrections: list[Correction]) -> list[dict[str, Any]]:
    theirs = changes(actor).filter(correction__in=corrections)
    rows = theirs.values_list("correction").annotate(images=Count("image", distinct=True), count=Count("pk"))
    counts = {pk: {"images": images, "changes": count} for pk, images, count in rows}
    return [
        {"id": correction.pk, "origin": correction.origin, **_authorship(correction)}
        | counts.get(correction.pk, {"images": 0, "changes": 0})
        for correction in corrections
    ]


def change_data(change: Change) -> dict[str, Any]:
    return {
        "correction": change.correction_id,
        "image": change.image_id,
        "path": change.image.path,
        **{name: getattr(change, name) for name in ("field", "before", "after", "follows_file")},
        **_authorship(change.correction),
    }


def _authorship(correction: Correction) -> dict[str, Any]:
    return {"by": (correction.actor or OPERATOR).name, "time": correction.time, "state": correction.state}
