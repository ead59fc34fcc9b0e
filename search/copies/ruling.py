"""What a curator can do about a group of duplicates. No file is touched, and each act can be undone."""

from collections.abc import Collection

from django.db import transaction

from cbvir import log, revisions
from cbvir.accounts.models import Role, User
from cbvir.celery import wake
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library.scope import scope_for
from search.copies import groups, queueing
from search.copies.stacks import STACKS_REVISION
from search.models import Kinship, Ruling
from search.signals import duplicates_hidden, duplicates_restored


@transaction.atomic
def keep(actor: User, kept: int, others: Collection[int]) -> Ruling:
    """Hides the others, and their marks go to the kept image."""
    ids = _one_group(actor, {kept, *others})
    if earlier := Ruling.objects.filter(kind=Ruling.Kind.KEPT, images__in=ids).first():
        raise Conflict("One of these images is already hidden. Undo {earlier} first.", earlier=earlier)
    hidden = [image for image in ids if image != kept]
    ruling = _record(actor, Ruling(kind=Ruling.Kind.KEPT, kept_id=kept), hidden)
    duplicates_hidden.send(Ruling, actor=actor, ruling=ruling, kept=kept, hidden=hidden)
    queueing.changed(ids)
    return ruling


@transaction.atomic
def dismiss(actor: User, images: Collection[int], *, different: bool = False) -> Ruling:
    """Takes the group off the list. Copies stay stacked, unless they are said to be `different` pictures."""
    ids = _one_group(actor, images)
    if different:
        queueing.unstack(ids)
    return _record(actor, Ruling(kind=Ruling.Kind.DIFFERENT if different else Ruling.Kind.DISMISSED), ids)


@transaction.atomic
def undo(actor: User, number: int) -> None:
    actor.require(Role.CURATOR)
    revisions.advance(STACKS_REVISION)
    if not (ruling := groups.rulings(scope_for(actor)).filter(pk=number).first()):
        raise NotFound("There is no ruling {number} on duplicates.", number=number)
    ids = list(ruling.images.values_list("pk", flat=True))
    log.record(actor, "duplicates.undone", ruling)
    if ruling.kind == Ruling.Kind.KEPT:
        if later := Ruling.objects.filter(kind=Ruling.Kind.KEPT, images=ruling.kept_id).first():
            raise Conflict("The image that was kept has since been hidden. Undo {later} first.", later=later)
        duplicates_restored.send(Ruling, actor=actor, ruling=ruling)
        queueing.changed(ids)
    elif ruling.kind == Ruling.Kind.DIFFERENT:
        Kinship.objects.filter(pk__in=ids).update(pending=True)
        wake("search.upkeep.find_copies")
    ruling.delete()


def _one_group(actor: User, images: Collection[int]) -> list[int]:
    actor.require(Role.CURATOR)
    if not 2 <= len(ids := sorted(set(images))) <= groups.MOST_SHOWN:
        raise Invalid("Name from 2 to {most_shown} images of one group.", most_shown=groups.MOST_SHOWN)
    revisions.advance(STACKS_REVISION)  # its lock keeps two curators from each hiding the other's choice
    group_of = dict(scope_for(actor).images().filter(pk__in=ids).values_list("pk", "kinship__group"))
    if unknown := [image for image in ids if image not in group_of]:
        raise NotFound("There is no image {unknown}.", unknown=unknown[0])
    if None in group_of.values() or len(set(group_of.values())) > 1:
        raise Invalid("These images are not duplicates of each other.")
    return ids


def _record(actor: User, ruling: Ruling, ids: list[int]) -> Ruling:
    ruling.save()
    ruling.images.set(ids)
    log.record(actor, f"duplicates.{ruling.kind}", ruling, images=ids, kept=ruling.kept_id)
    return ruling
