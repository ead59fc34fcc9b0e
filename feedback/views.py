from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from
from feedback.forms import query_from
from feedback.learners.registry import METHODS
from feedback.models import Mark, Round, Session
from feedback.sessions import actions, state, turns
from feedback.sessions.query import matches_of
from search.asking.language import Mistake
from search.descriptors import TITLES
from search.descriptors.distances import DISTANCES
from search.filters import EXAMPLES, ORIENTATIONS
from search.looks.colours import NAMED

PAGE_SIZES = (4, 9, 25, 50, 100, 200)
LIKED_SHOWN = 12


def _show(shown: Round) -> HttpResponse:
    return redirect("feedback:session", shown.session_id)


def ask(request: PageRequest) -> HttpResponse:
    """The search page before anything is asked. With `image`, it opens on that picture's editor."""
    image = scope_for(request.user).image(number_from(request.GET, "image")) if "image" in request.GET else None
    return render(request, "feedback/ask.html", _asking(Session()) | {"image": image})


@require_POST
def start(request: PageRequest) -> HttpResponse:
    try:
        return _show(actions.start(request.user, query_from(request.POST, {})))
    except Mistake as mistake:
        return render(request, "feedback/ask.html", _asking(Session()) | _hint(request, mistake), status=400)


def _hint(request: PageRequest, mistake: Mistake) -> dict[str, Any]:
    """What was typed stays in the box, to be put right."""
    return {"hint": str(mistake), "words": request.POST.get("text", "")}


def _asking(search: Session) -> dict[str, Any]:
    query = {name: getattr(search, name) for name in ("examples", "pictures", "palette", "layout", "ignore")}
    colours = {name: f"#{bytes(colour).hex()}" for name, colour in NAMED.items()}
    return {"words": search.text, "query": query, "colours": colours, "field_examples": EXAMPLES}


@never_cache  # so that Back shows the open round, not one that was answered since
def session(request: PageRequest, session_id: int) -> HttpResponse:
    return render(request, "feedback/session.html", _results(turns.own_session(request.user, session_id)))


def facets(request: PageRequest, session_id: int) -> HttpResponse:
    search = turns.own_session(request.user, session_id)
    return render(request, "feedback/facets.html", {"session": search} | matches_of(search).as_json())


def _results(search: Session) -> dict[str, Any]:
    shown, scope = turns.open_round(search), scope_for(search.user)
    listed = scope.listed().images().select_related("location")
    liked = listed.filter(marks__session=search, marks__value=Mark.Value.YES, marks__round__gt=0)
    return {
        "session": search,
        "round": shown,
        "hits": state.hits_of(shown),
        "liked": liked.order_by("-marks__pk")[:LIKED_SHOWN],
        "liked_ids": list(liked.order_by("marks__pk").values_list("pk", flat=True)),
        "undoable": actions.undoable(search),
        **_options(search),
        **_asking(search),
    }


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
    search = turns.own_session(request.user, session_id)
    query = query_from(request.POST, search.filters)
    retyped = query.get("text", search.text) != search.text
    # Nothing here is a mark on a page, so a form from a tab that has fallen behind is as good as any.
    number, keep_marks = turns.open_round(search).number, "keep_marks" in request.POST or None
    try:
        following = actions.revise(request.user, search, number, query, keep_marks=keep_marks)
    except Mistake as mistake:
        context = _results(turns.own_session(request.user, session_id)) | _hint(request, mistake)
        return render(request, "feedback/session.html", context, status=400)
    if retyped and following.session_id == search.pk and search.marks.exists():
        messages.info(request, _("Your marks still count, since this looks like the same subject."))
    return _show(following)


@require_POST
def undo(request: PageRequest, session_id: int) -> HttpResponse:
    search = turns.own_session(request.user, session_id)
    return _show(actions.undo(request.user, search, *(number_from(request.POST, name) for name in ("round", "undo"))))


def history(request: PageRequest) -> HttpResponse:
    yes = Mark.objects.filter(session=OuterRef("pk"), value=Mark.Value.YES, image__in=scope_for(request.user).images())
    own = Session.objects.searches_of(request.user).filter(import_digest="").order_by("-pk")
    page = Paginator(own, 48).get_page(request.GET.get("page"))
    sessions = own.filter(pk__in=[search.pk for search in page]).annotate(
        liked=Count("marks", filter=Q(marks__value=Mark.Value.YES)), cover=Subquery(yes.values("image")[:1])
    )
    first_pages = Round.objects.filter(session__in=[search.pk for search in sessions if not search.cover], number=1)
    first_hits = dict(first_pages.values_list("session", "page__0__id"))
    visible = set(scope_for(request.user).images().filter(pk__in=first_hits.values()).values_list("pk", flat=True))
    for search in sessions:
        if first_hits.get(search.pk) in visible:
            search.cover = first_hits[search.pk]
    return render(request, "feedback/history.html", {"page": page, "sessions": sessions})


def explore(request: PageRequest) -> HttpResponse:
    return render(request, "feedback/explore.html")
