"""The pages that everybody has: the tree, the graph, a category and its members."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir import preferences, revisions
from cbvir.accounts.models import Role
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from
from feedback.sessions import actions, turns
from taxonomy import decisions, queries, votes
from taxonomy.models import TAXONOMY_REVISION, Category, Membership
from taxonomy.review import drawing, provenance
from taxonomy.review.outline import Outline

PICTURES_A_PAGE = 120
CATEGORIES_A_PAGE = 48
CHILDREN_SHOWN = 12

# Of the graph, in pixels.
NODE_WIDTH, NODE_HEIGHT = 208, 48
COLUMN, ROW = 280, 58


def tree(request: PageRequest) -> HttpResponse:
    version = f"{revisions.current(TAXONOMY_REVISION)}-{Category.objects.exclude(name_source='').count()}"
    if request.htmx and request.GET.get("version") == version:
        return HttpResponse(status=204)
    outline, text = Outline(request.user), request.GET.get("q", "").strip()
    under = _chosen(request, "under")
    if text:
        ids = [one.pk for one in queries.matching(queries.visible(request.user), text)]
    else:
        ids = outline.children(under.pk) if under else outline.roots()
    page = Paginator(ids, CATEGORIES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "level": [{"category": one} for one in outline.covers(page.object_list)] if text else outline.unfolded(page),  # type: ignore[arg-type]
        "page": page,
        "text": text,
        "under": under,
        "count": len(outline.graph),
        "version": version,
    }
    return render(request, "taxonomy/tree.html", context)


def graph(request: PageRequest) -> HttpResponse:
    outline, focus = Outline(request.user), _chosen(request, "focus")
    roots = sorted(outline.roots(), key=lambda pk: not outline.children(pk))
    page = Paginator([focus.pk] if focus and focus.is_shown else roots, CHILDREN_SHOWN).get_page(
        request.GET.get("page")
    )
    part = drawing.excerpt(outline.graph, list(page))
    places = {pk: (column * COLUMN, round(row * ROW)) for pk, (column, row) in drawing.positions(part).items()}
    nodes = [
        {
            "category": one,
            "place": places[one.pk],
            "parents": [outline.name(parent) for parent in outline.parents(one.pk)],
            "more": outline.graph.degree[one.pk] - part.degree[one.pk],
        }
        for one in outline.covers(sorted(part, key=places.__getitem__))
    ]
    context = {
        "nodes": nodes,
        "edges": [(_curve(places[p], places[c]), len(outline.parents(c)) > 1) for p, c in part.edges],
        "width": max((x for x, _ in places.values()), default=0) + NODE_WIDTH,
        "height": max((y for _, y in places.values()), default=0) + NODE_HEIGHT,
        "node_size": (NODE_WIDTH, NODE_HEIGHT),
        "focus": focus,
        "page": page,
    }
    return render(request, "taxonomy/graph.html", context)


def _curve(parent: tuple[int, int], child: tuple[int, int]) -> str:
    (left, top), (right, bottom) = (
        (parent[0] + NODE_WIDTH, parent[1] + NODE_HEIGHT // 2),
        (child[0], child[1] + NODE_HEIGHT // 2),
    )
    bend = (COLUMN - NODE_WIDTH) // 2
    return f"M{left} {top}H{right - 2 * bend}C{right - bend} {top} {right - bend} {bottom} {right} {bottom}"


def _chosen(request: PageRequest, name: str) -> Category | None:
    return queries.category(request.user, number_from(request.GET, name)) if request.GET.get(name) else None


@never_cache  # so that Back does not show an old version
def category(request: PageRequest, category_id: int) -> HttpResponse:
    found, outline, show = (
        queries.category(request.user, category_id),
        Outline(request.user),
        request.GET.get("show", ""),
    )
    is_curator = request.user.has(Role.CURATOR)
    rows: Any
    if show == "removed" and is_curator:
        rows = found.rulings.filter(belongs=False, image__in=outline.scope.images()).select_related("image__location")
        rows = rows.order_by("-pk")
    else:
        rows = queries.members(found, outline.scope, show)
    children = outline.children(found.pk)
    context = {
        "category": outline.covers([found.pk])[0],
        "parents": [(pk, outline.name(pk)) for pk in outline.parents(found.pk)],
        "children": outline.covers(children[:CHILDREN_SHOWN]),
        "more": max(len(children) - CHILDREN_SHOWN, 0),
        "heir": queries.known(request.user).filter(pk=found.merged_into_id or 0).first(),
        "page": Paginator(rows, PICTURES_A_PAGE).get_page(request.GET.get("page")),
        "show": show,
    }
    if is_curator and (last := decisions.history(request.user, found).filter(undone=None).first()):
        context["last"] = decisions.described(last)
    return render(request, "taxonomy/category.html", context)


def member(request: PageRequest, category_id: int, image_id: int) -> HttpResponse:
    found = queries.category(request.user, category_id)
    if request.method == "POST":
        votes.vote(request.user, found.pk, image_id, request.POST.get("mark") or None)
        return redirect("taxonomy:member", category_id, image_id)
    context = {
        "category": found,
        "image": scope_for(request.user).image(image_id),
        "why": provenance.why(request.user, found, image_id),
        "membership": Membership.objects.filter(category=found, image=image_id).first(),
    }
    return render(request, "taxonomy/member.html", context)


@require_POST
def save(request: PageRequest, session_id: int) -> HttpResponse:
    session = turns.own_session(request.user, session_id)
    actions.save_as(request.user, session, request.POST.get("name", ""))
    is_hidden = preferences.get("proposals") == "hidden" and not request.user.has(Role.CURATOR)
    if is_hidden:
        saved = gettext("Saved. “{name}” will be under Categories once a curator approves it.")
    else:
        saved = gettext("Saved. “{name}” will be under Categories in a moment.")
    messages.success(request, saved.format(name=session.label))
    return redirect("feedback:session", session_id)


def unfiled(request: PageRequest) -> HttpResponse:
    images = queries.unfiled(request.user).exclude(picture="").select_related("location").order_by("-pk")
    page = Paginator(images, PICTURES_A_PAGE).get_page(request.GET.get("page"))
    choices = Outline(request.user).choices() if request.user.has(Role.CURATOR) else []
    return render(request, "taxonomy/unfiled.html", {"page": page, "images": page, "choices": choices})


def organise(request: PageRequest) -> HttpResponse:
    request.user.require(Role.MEMBER)
    return render(request, "taxonomy/organise.html")
