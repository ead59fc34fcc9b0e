"""Adding, changing and erasing people."""

import secrets
from collections.abc import Callable

from axes.models import AccessAttempt
from django.db import transaction
from django.db.models import Q, QuerySet

from cbvir import log
from cbvir.accounts.models import NAME_LENGTH, Invitation, Role, User, name_key
from cbvir.accounts.signals import person_erased
from cbvir.errors import Conflict, NotFound
from cbvir.text import one_line

# Each gives the ids of users that stand for something else, such as a model's predictions. Higher rooms add theirs.
NOT_PEOPLE: list[Callable[[], list[int]]] = []


def not_people() -> list[int]:
    return [pk for ids in NOT_PEOPLE for pk in ids()]


def everybody() -> QuerySet[User]:
    return User.objects.filter(is_erased=False).exclude(pk__in=not_people()).order_by("key")


def named(name: str) -> User:
    if user := User.objects.filter(key=name_key(one_line(name, "A name", NAME_LENGTH))).first():
        return user
    raise NotFound("Nobody is called {name!r}. `cbvir user add` adds a person.", name=name)


def numbered(user_id: int) -> User:
    if user := everybody().filter(pk=user_id).first():
        return user
    raise NotFound("There is no person {user_id}.", user_id=user_id)


@transaction.atomic
def add(actor: User, name: str, role: Role) -> User:
    """They have no password until they follow an invitation."""
    actor.require(Role.ADMIN)
    name = one_line(name, "A name", NAME_LENGTH)
    if User.objects.filter(key=name_key(name)).exists():
        raise Conflict("Somebody is already called {name!r}.", name=name)
    user = User(name=name, key=name_key(name), role=role)
    user.set_unusable_password()
    user.save()
    log.record(actor, "user.added", user, role=role)
    return user


@transaction.atomic
def change(actor: User, user: User, *, role: str | None = None, is_active: bool | None = None) -> User:
    """A deactivated person cannot log in or call the API. Their marks still count."""
    actor.require(Role.ADMIN)
    admins = list(User.objects.select_for_update().filter(role=Role.ADMIN, is_active=True).order_by("pk"))
    user = numbered(user.pk)
    user.role, user.is_active = role or user.role, user.is_active if is_active is None else is_active
    if not user.has(Role.ADMIN):
        if admins == [user]:
            raise Conflict("{name} is the only admin. Make somebody else an admin first.", name=user.name)
        Invitation.objects.filter(made_by=user).delete()  # they could have kept one for themselves
    if not user.is_active:
        Invitation.objects.filter(user=user).delete()
    user.save(update_fields=["role", "is_active"])
    log.record(actor, "user.changed", user, role=user.role, is_active=user.is_active)
    return user


@transaction.atomic
def erase(actor: User, user: User) -> None:
    """Cannot be undone. Their name, words and private searches go; the categories that they helped make stay."""
    user = change(actor, user, is_active=False)
    AccessAttempt.objects.filter(Q(username=user.key) | Q(username=user.name)).delete()
    user.tokens.all().delete()
    user.groups.clear()
    user.name = f"Erased person {secrets.token_hex(4)}"
    user.key, user.is_erased, user.last_login = name_key(user.name), True, None
    user.set_unusable_password()
    user.save()
    person_erased.send(User, user=user)
    log.record(actor, "user.erased", user)
