"""Adding people and giving them tokens."""

from django.db import transaction

from cbvir import log
from cbvir.accounts.models import NAME_LENGTH, Role, Token, User, name_key
from cbvir.accounts.secrets import new_secret
from cbvir.errors import Conflict, NotFound
from cbvir.text import one_line


def named(name: str) -> User:
    if user := User.objects.filter(key=name_key(one_line(name, "A name", NAME_LENGTH))).first():
        return user
    raise NotFound(f"Nobody is called {name!r}. `cbvir user add` adds a person.")


@transaction.atomic
def add(actor: User, name: str, role: Role) -> User:
    """They have no password until they follow an invitation."""
    actor.require(Role.ADMIN)
    name = one_line(name, "A name", NAME_LENGTH)
    if User.objects.filter(key=name_key(name)).exists():
        raise Conflict(f"Somebody is already called {name!r}.")
    user = User(name=name, key=name_key(name), role=role)
    user.set_unusable_password()
    user.save()
    log.record(actor, "user.added", user, role=role)
    return user


@transaction.atomic
def issue_token(actor: User, user: User) -> str:
    if actor.pk != user.pk:
        actor.require(Role.ADMIN)
    secret, digest = new_secret()
    log.record(actor, "token.issued", Token.objects.create(user=user, digest=digest), user=user.pk)
    return secret
