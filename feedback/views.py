from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from
from feedback.forms import query_from
from feedback.learners.registry import METHODS
from feedback.models import Mark, Round, Session
from feedback.sessions import actions, state, turns
from search.descriptors import TITLES
from search.descriptors.distances import DISTANCES
from search.filters import ORIENTATIONS

PAGE_SIZES = (4, 9, 25, 50, 100, 200)
LIKED_SHOWN = 12


def _show(shown: Round) -> HttpResponse:
    return redirect("feedback:session", shown.session_id)


@require_POST
def start(request: PageRequest) -> HttpResponse:
    return _show(actions.start(request.user, query_from(request.POST)))


@never_cache  # so that Back shows the open round, not one that was answered since
def session(request: PageRequest, session_id: int) -> HttpResponse:
    search = turns.own_session(request.user, session_id)
    shown, visible = turns.open_round(search), scope_for(request.user).images().select_related("location")
    liked = visible.filter(marks__session=search, marks__value=Mark.Value.YES, marks__round__gt=0)
    context = {
        "session": search,
        "round": shown,
        "hits": state.hits_of(shown),
        "examples": visible.filter(pk__in=search.examples),
        "liked": liked.order_by("-marks__pk")[:LIKED_SHOWN],
        "liked_count": liked.count(),
        "undoable": actions.undoable(search),
        **_options(search),
    }
    return render(request, "feedback/session.html", context)


def _options(search: Session) -> dict[str, Any]:
    chosen = {choice["name"]: choice for choice in search.descriptors}
    return {
        "methods": METHODS,
        "descriptors": [(name, title, chosen.get(name)) for name, title in TITLES.items()],
        "distances": DISTANCES,
        "orientations": ORIENTATIONS,
        "page_sizes": sorted({*PAGE_SIZES, search.page_size}),
    }


@require_POST
def revise(request: PageRequest, session_id: int) -> HttpResponse:
    search, query = turns.own_session(request.user, session_id), query_from(request.POST)
    retyped = query.get("text", search.text) != search.text
    # Nothing here is a mark on a page, so a form from a tab that has fallen behind is as good as any.
    number, keep_marks = turns.open_round(search).number, "keep_marks" in request.POST or None
    following = actions.revise(request.user, search, number, query, keep_marks=keep_marks)
    if retyped and following.session_id == search.pk and search.marks.exists():
        messages.info(request, "Your marks still count, since this looks like the same subject.")
    return _show(following)


@require_POST
def undo(request: PageRequest, session_id: int) -> HttpResponse:
    search = turns.own_session(request.user, session_id)
    return _show(actions.undo(request.user, search, *(number_from(request.POST, name) for name in ("round", "undo"))))


def history(request: PageRequest) -> HttpResponse:
    yes = Mark.objects.filter(session=OuterRef("pk"), value=Mark.Value.YES, image__in=scope_for(request.user).images())
    own = Session.objects.filter(user=request.user, import_digest="").order_by("-pk")
    page = Paginator(own, 48).get_page(request.GET.get("page"))
    sessions = own.filter(pk__in=[search.pk for search in page]).annotate(
        liked=Count("marks", filter=Q(marks__value=Mark.Value.YES)), cover=Subquery(yes.values("image")[:1])
    )
    return render(request, "feedback/history.html", {"page": page, "sessions": sessions})


def explore(request: PageRequest) -> HttpResponse:
    return render(request, "feedback/explore.html")
