"""Links that show a shortlist to people who cannot log in."""

from datetime import timedelta

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy

from cbvir import log, preferences
from cbvir.accounts.models import Role, User
from cbvir.accounts.secrets import digest_of, new_secret
from cbvir.address import site_url
from cbvir.errors import Forbidden, Invalid, NotFound
from cbvir.text import one_line
from feedback.shortlists import keeping
from feedback.shortlists.models import LONGEST_NAME, Link, Shortlist

USUAL_DAYS = 14

preferences.declare(
    "share_days",
    forms.IntegerField(
        initial=90,
        min_value=0,
        max_value=3650,
        label=gettext_lazy("Days that a shared link can last"),
        help_text=gettext_lazy("Older links stop working. With 0, no shortlist can be shared."),
    ),
)


def longest_days() -> int:
    return preferences.get("share_days")


@transaction.atomic
def share(
    actor: User, shortlist_id: int, days: int | None = None, label: str = "", allows_download: bool = True
) -> tuple[Link, str]:
    """The link and its address, which cannot be shown again."""
    shortlist, longest = keeping.own(actor, shortlist_id), longest_days()
    actor.require(Role.MEMBER)
    if not longest:
        raise Forbidden("An admin has turned sharing off.")
    days = min(USUAL_DAYS, longest) if days is None else days
    if not 1 <= days <= longest:
        raise Invalid("A link can last from 1 to {most} days.", most=longest)
    secret, digest = new_secret()
    link = shortlist.links.create(
        digest=digest,
        label=one_line(label, "The label", LONGEST_NAME, required=False),
        allows_download=allows_download,
        expires=timezone.now() + timedelta(days),
    )
    log.record(actor, "shortlist.shared", shortlist, link=link.pk, days=days)
    return link, site_url() + reverse("shortlists:shared", args=[secret])


@transaction.atomic
def revoke(actor: User, shortlist_id: int, link_id: int) -> None:
    shortlist = keeping.own(actor, shortlist_id)
    if not shortlist.links.filter(pk=link_id).delete()[0]:
        raise NotFound("This shortlist has no such link.")
    log.record(actor, "shortlist.unshared", shortlist, link=link_id)


def links_of(shortlist: Shortlist) -> QuerySet[Link]:
    """Those that have not expired."""
    return shortlist.links.filter(expires__gt=timezone.now()).order_by("-pk")


def find(secret: str) -> Link:
    """A link works only while its maker could make it again. Every failure reads the same."""
    now = timezone.now()
    alive = Link.objects.filter(expires__gt=now, created__gt=now - timedelta(longest_days()))
    link = alive.filter(digest=digest_of(secret)).select_related("shortlist__owner").first()
    if not link or not link.shortlist.owner.has(Role.MEMBER):
        raise NotFound("This link has expired or was withdrawn. Ask whoever sent it for a new one.")
    return link
