"""Which campaigns, and which of their images, a person may know of."""

import numpy as np
from django.db.models import QuerySet

from cbvir.accounts.models import Role, User
from cbvir.errors import NotFound
from cbvir.library.scope import Scope, scope_for
from search.space import Ids
from taxonomy.campaigns.models import Campaign, Subject


def ids_in(scope: Scope) -> Ids:
    return np.fromiter(scope.images().order_by("pk").values_list("pk", flat=True), np.int64)


def campaigns(actor: User) -> QuerySet[Campaign]:
    """Newest first. Members know only of those that are not closed."""
    actor.require(Role.MEMBER)
    return _within(
        Campaign.objects.all() if actor.has(Role.CURATOR) else Campaign.objects.filter(is_closed=False), actor
    )


def campaign(actor: User, campaign_id: int) -> Campaign:
    actor.require(Role.MEMBER)
    if found := _within(Campaign.objects.filter(pk=campaign_id), actor).first():
        return found
    raise NotFound("There is no campaign {campaign_id}.", campaign_id=campaign_id)


def _within(some: QuerySet[Campaign], actor: User) -> QuerySet[Campaign]:
    """Leaves out those whose every image is hidden."""
    if (scope := scope_for(actor)).filters:
        seen, subjects = ids_in(scope), Subject.objects.filter(campaign__in=some).select_related("campaign")
        some = some.filter(pk__in=[one.pk for one in subjects.iterator(20) if np.isin(_own_images(one), seen).any()])
    return some.order_by("-pk").prefetch_related("choices")


def _own_images(subject: Subject) -> Ids:
    """An audit gives its category's name away, and samples the whole library. So only the members count."""
    if subject.campaign.is_audit and not subject.campaign.audited_id:
        return subject.array("order")[subject.array("stratum") == 0]
    return subject.array("ids")
