"""The curator's desk: the queue, the history and the dashboard."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.accounts.models import Role
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from, numbers_from
from taxonomy import decisions, queries
from taxonomy.review import answering, dashboard, pictures, proposals
from taxonomy.views.editing import done

COMING_UP = 8
ROWS_A_PAGE = 50


@never_cache
def queue(request: PageRequest) -> HttpResponse:
    waiting = proposals.queue(request.user)
    at = number_from(request.GET, "at", 0)
    at = at if at < len(waiting) else 0
    last = decisions.history(request.user).filter(actor=request.user, undone=None).first()
    context = {
        "count": len(waiting),
        "at": at,
        "proposal": waiting[at] if waiting else None,
        "exhibits": pictures.of(waiting[at], scope_for(request.user)) if waiting else [],
        "parents": queries.visible(request.user).filter(child_links__child=waiting[at].category) if waiting else [],
        "coming": list(enumerate(waiting))[at + 1 : at + 1 + COMING_UP],
        "last": last and decisions.described(last),
    }
    return render(request, "taxonomy/queue.html", context)


@require_POST
def answer(request: PageRequest, key: str) -> HttpResponse:
    request.user.require(Role.CURATOR)
    form = request.POST
    judged = numbers_from(form, "judged")
    decision = answering.answer(
        request.user,
        key,
        bool(number_from(form, "accept")),
        name=form.get("name"),
        images=judged or None,
        wrong=set(judged) - set(numbers_from(form, "images")),
    )
    return done(request, decision, "taxonomy:queue")


@never_cache
def history(request: PageRequest) -> HttpResponse:
    request.user.require(Role.CURATOR)
    about = queries.category(request.user, number_from(request.GET, "category")) if "category" in request.GET else None
    page = Paginator(decisions.history(request.user, about), ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "about": about,
        "decisions": [decisions.described(decision) for decision in page],
        "refused": [] if about else queries.known(request.user).refused().order_by("-pk")[:ROWS_A_PAGE],
    }
    return render(request, "taxonomy/history.html", context)


@require_POST
def undo(request: PageRequest, decision_id: int) -> HttpResponse:
    return done(request, decisions.undo(request.user, decision_id), "taxonomy:history")


def figures(request: PageRequest) -> HttpResponse:
    found = dashboard.figures(request.user)
    movers = [*found["interest"]["rising"], *found["interest"]["falling"]]
    context = found | {
        "most_categories": max(point["approved"] + point["proposed"] for point in found["categories"]),
        "most_searches": max((max(row["now"], row["before"]) for row in movers), default=0),
        "most_in_a_band": max(band["categories"] for band in found["agreement"]["bands"]),
        "page": Paginator(dashboard.contributors(request.user), ROWS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "taxonomy/dashboard.html", context)


@require_POST
def set_aside(request: PageRequest, user_id: int) -> HttpResponse:
    request.user.require(Role.CURATOR)
    decision = decisions.set_aside(request.user, user_id, bool(number_from(request.POST, "set_aside")))
    return done(request, decision, "taxonomy:dashboard")
