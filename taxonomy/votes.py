"""A member confirms or disputes an image's category. It is a mark like any other, and it shows at once."""

import hashlib

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, Invalid
from cbvir.library.scope import scope_for
from feedback import standing
from feedback.models import Goal, Mark, Session
from taxonomy import merges, queries
from taxonomy.models import Category, Poll
from taxonomy.pipeline import settling

ANSWERS = ("yes", "no", "unsure")


@transaction.atomic
def vote(actor: User, category_id: int, image_id: int, mark: str | None) -> None:
    """One vote a person: a later one replaces it, and None takes it back."""
    actor.require(Role.MEMBER)
    if mark not in (None, *ANSWERS):
        raise Invalid("The mark must be one of: {names}.", names=", ".join(ANSWERS))
    settling.lock()
    category, image = queries.category(actor, category_id), scope_for(actor).image(image_id)
    if not category.is_shown:
        raise Conflict("“{name}” is {status}, so it takes no votes.", name=category.name, status=category.status_word)
    _settle(_out_of_step().filter(session__user=actor))
    polls = _own_polls(actor, category)
    for poll in polls.select_related("session"):
        standing.retract(actor, poll.session, image=image)
    if mark:
        session = _session(actor, category)
        standing.give(
            actor, session, [Mark(session=session, image=image, value=mark, prompted=True, time=timezone.now())]
        )
    settling.settle({pk: np.array([image.pk]) for pk in polls.values_list("category", flat=True)})
    _note_settled(polls)


def own_vote(actor: User, category: Category, image_id: int) -> str | None:
    own = Mark.objects.filter(session__poll__in=_own_polls(actor, category))
    return own.filter(image=image_id).order_by("time").values_list("value", flat=True).last()


def are_waiting() -> bool:
    return _out_of_step().exists()


@transaction.atomic
def catch_up() -> None:
    """For votes that changed some other way, such as a mark retracted through its session."""
    settling.lock()
    _settle(_out_of_step())


def _own_polls(actor: User, category: Category) -> QuerySet[Poll]:
    """Not their answers to an audit, which only the audit changes."""
    polls = Poll.objects.filter(category__in=merges.family(category.pk), session__goal=Goal.CATEGORY)
    return polls.filter(session__user=actor.pk or 0)


def _out_of_step() -> QuerySet[Poll]:
    return Poll.objects.exclude(settled=F("session__revision"))


def _settle(polls: QuerySet[Poll]) -> None:
    categories = list(polls.values_list("category", flat=True))
    _note_settled(polls)
    settling.settle(dict.fromkeys(categories))


def _note_settled(polls: QuerySet[Poll]) -> None:
    for pk, revision in polls.values_list("pk", "session__revision"):
        Poll.objects.filter(pk=pk).update(settled=revision)


def _session(actor: User, category: Category) -> Session:
    """Like an imported session it has no pages, and its digest keeps it single. The label gives exports its meaning."""
    digest = hashlib.sha256(f"votes of {actor.pk} on {category.key}".encode()).hexdigest()
    session, _ = Session.objects.get_or_create(import_digest=digest, defaults={"user": actor, "label": category.name})
    Poll.objects.get_or_create(session=session, category=category)
    return session
