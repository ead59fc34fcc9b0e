"""API tokens. People manage their own."""

from django.db import transaction

from cbvir import log
from cbvir.accounts.models import NAME_LENGTH, Role, Token, User
from cbvir.accounts.secrets import new_secret
from cbvir.errors import Conflict, NotFound
from cbvir.text import one_line


@transaction.atomic
def issue(actor: User, user: User, label: str = "") -> str:
    """Only the command line makes one for somebody else."""
    if actor.pk != user.pk:
        actor.require(Role.ADMIN)
    if not user.is_active:
        raise Conflict("{name} is deactivated, so a token would not work.", name=user.name)
    secret, digest = new_secret()
    token = Token.objects.create(
        user=user, digest=digest, label=one_line(label, "The label", NAME_LENGTH, required=False)
    )
    log.record(actor, "token.issued", token, user=user.pk)
    return secret


@transaction.atomic
def revoke(actor: User, token_id: int) -> None:
    if not (token := Token.objects.filter(pk=token_id, user=actor).first()):
        raise NotFound("There is no such token of yours.")
    log.record(actor, "token.revoked", token)
    token.delete()
