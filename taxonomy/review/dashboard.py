"""Figures on the whole taxonomy, counted over what one curator may see."""

import math
from collections import Counter
from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q
from django.utils import timezone

from cbvir.accounts.models import Role, User
from cbvir.library import remembering
from cbvir.library.scope import Scope, scope_for
from feedback.models import Mark, Session
from taxonomy import queries
from taxonomy.models import Backing, Category, Contributor, Membership, SetAside

POINTS = 12
PERIOD = timedelta(days=30)
MOVERS = 8
AGREEMENT_FLOORS = (0, 0.6, 0.7, 0.8, 0.9, 0.95)


def figures(actor: User) -> dict[str, Any]:
    actor.require(Role.CURATOR)
    categories = queries.visible(actor).defer("description", "synonyms").in_bulk()
    return {
        "images": _filing(actor),
        "categories": _growth(list(categories.values())),
        "interest": _interest(categories, scope_for(actor)),
        "agreement": _agreement([category for category in categories.values() if category.is_backed]),
    }


def contributors(actor: User) -> list[dict[str, Any]]:
    """Those who are set aside first, then the busiest. Reliability is from 0 to 1, or None until it is known."""
    actor.require(Role.CURATOR)
    marked = Mark.objects.filter(Exists(scope_for(actor).images().filter(pk=OuterRef("image"))), session=OuterRef("pk"))
    sessions = Session.objects.teaching().filter(Exists(marked))
    rows = sessions.values_list("user", "user__name").annotate(Count("pk"), Max("last_marked"))
    trust, aside = (
        dict(Contributor.objects.values_list("user", "trust")),
        set(SetAside.objects.values_list("pk", flat=True)),
    )
    return [
        {
            "id": pk,
            "name": name,
            "searches": count,
            "last": last,
            "reliability": trust.get(pk),
            "set_aside": pk in aside,
        }
        for pk, name, count, last in sorted(rows, key=lambda row: (row[0] not in aside, -row[2], row[0]))
    ]


def _filing(actor: User) -> dict[str, int]:
    images, places = scope_for(actor).listed().images(), queries.filing(actor)
    confirmed = places.filter(origin__gte=Membership.Origin.VOTED)
    total = remembering.count(images)
    filed, sure = (remembering.count(images.filter(pk__in=own.values("image"))) for own in (places, confirmed))
    return {"confirmed": sure, "predicted": filed - sure, "unfiled": total - filed}


def _growth(categories: list[Category]) -> list[dict[str, Any]]:
    """Today's categories, by when they first appeared."""
    today = timezone.localdate()
    born = [(timezone.localdate(category.created), category.status) for category in categories]
    step = timedelta(days=max(1, math.ceil((today - min(born, default=(today,))[0]).days / (POINTS - 1))))
    points = []
    for day in (today - back * step for back in reversed(range(POINTS))):
        counts = Counter(status for created, status in born if created <= day)
        points.append({"date": day, "approved": counts["approved"], "proposed": counts["proposed"]})
    return points


def _interest(categories: dict[int, Category], scope: Scope) -> dict[str, list[dict[str, Any]]]:
    """Searches in the last thirty days, against the thirty before."""
    turn = timezone.now() - PERIOD
    backing = Backing.objects.filter(session__last_marked__gte=turn - PERIOD)
    if scope.filters:
        backing = backing.filter(Exists(scope.images().filter(marks__session=OuterRef("session"))))
    counts = backing.values_list("category").annotate(
        Count("pk"), now=Count("pk", filter=Q(session__last_marked__gte=turn))
    )
    rows: list[dict[str, Any]] = [
        {"id": pk, "name": categories[pk].name, "now": now, "before": both - now}
        for pk, both, now in counts
        if pk in categories
    ]
    rows.sort(key=lambda row: (-abs(row["now"] - row["before"]), row["id"]))
    return {
        "rising": [row for row in rows if row["now"] > row["before"]][:MOVERS],
        "falling": [row for row in rows if row["now"] < row["before"]][:MOVERS],
    }


def _agreement(categories: list[Category]) -> dict[str, Any]:
    bands = Counter(max(floor for floor in AGREEMENT_FLOORS if floor <= one.agreement) for one in categories)
    lowest = sorted(categories, key=lambda category: category.agreement)[: MOVERS // 2]
    return {
        "bands": [{"from": floor, "categories": bands[floor]} for floor in AGREEMENT_FLOORS],
        "lowest": [{"id": one.pk, "name": one.name, "agreement": one.agreement} for one in lowest],
    }
