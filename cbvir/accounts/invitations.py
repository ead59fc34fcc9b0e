"""One-time links at which people choose their password. There is no other way to get one."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from cbvir import log
from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR, Invitation, Role, User
from cbvir.accounts.secrets import digest_of, new_secret
from cbvir.address import site_url
from cbvir.errors import Conflict, NotFound

LIFETIME = timedelta(days=7)


def invite(actor: User, role: Role) -> str:
    """A link for somebody new, who chooses their own name."""
    return _link(actor, role=role)


@transaction.atomic
def password_link(actor: User, user: User) -> str:
    actor.require(Role.ADMIN)
    if not user.is_active:
        raise Conflict("{name} is deactivated, so could not log in.", name=user.name)
    Invitation.objects.filter(user=user).delete()
    return _link(actor, user=user, role=user.role)


@transaction.atomic
def first_admin_link() -> str | None:
    """A fresh link while no admin can log in. Earlier ones stop working."""
    Invitation.objects.filter(is_first_admin=True).delete()
    return None if _an_admin_can_log_in() else _link(OPERATOR, role=Role.ADMIN, is_first_admin=True)


def find(secret: str) -> Invitation:
    invitation = Invitation.objects.filter(digest=digest_of(secret), expires__gt=timezone.now()).first()
    if not invitation or (invitation.is_first_admin and _an_admin_can_log_in()):
        raise NotFound("This link has been used or has expired. Ask an admin for a new one.")
    return invitation


def accept(secret: str, name: str, password: str) -> User:
    hashed = make_password(password)  # slow, so outside the transaction
    with transaction.atomic():
        invitation = find(secret)
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise NotFound("This link has just been used.")
        user = invitation.user or people.add(OPERATOR, name, Role(invitation.role))
        user.password = hashed
        user.save(update_fields=["password"])
        log.record(user, "invitation.accepted", invitation)
        return user


@transaction.atomic
def _link(actor: User, **fields: Any) -> str:
    actor.require(Role.ADMIN)
    secret, digest = new_secret()
    invitation = Invitation.objects.create(
        digest=digest, expires=timezone.now() + LIFETIME, made_by_id=actor.pk, **fields
    )
    log.record(actor, "invitation.made", invitation, role=invitation.role, user=invitation.user_id)
    return site_url() + reverse("accounts:join", args=[secret])


def _an_admin_can_log_in() -> bool:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()
