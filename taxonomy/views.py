from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cbvir.accounts.models import Role
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest
from feedback.sessions import actions, turns
from taxonomy import decisions, queries
from taxonomy.models import Category
from taxonomy.pipeline.progress import stored_progress

PICTURES_A_PAGE = 120


def tree(request: PageRequest) -> HttpResponse:
    version = f"{stored_progress().stamp}-{Category.objects.exclude(name_source='').count()}"
    if request.htmx and request.GET.get("version") == version:
        return HttpResponse(status=204)
    categories: list[Any] = queries.with_covers(Category.objects.shown(), scope_for(request.user))
    parents = defaultdict(list)
    for parent, child in queries.links():
        parents[child].append(parent)
    below: dict[int, list[Category]] = defaultdict(list)
    for category in categories:
        category.children = below[category.pk]
        for parent in parents[category.pk] or [0]:
            below[parent].append(category)
    is_curator = request.user.has(Role.CURATOR)
    rejected = Category.objects.filter(verdict=Category.Verdict.REJECTED) if is_curator else []
    return render(request, "taxonomy/tree.html", {"roots": below[0], "rejected": rejected, "version": version})


def category(request: PageRequest, category_id: int) -> HttpResponse:
    found, scope, shown = queries.category(request.user, category_id), scope_for(request.user), Category.objects.shown()
    page = Paginator(queries.members(found, scope), PICTURES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "category": found,
        "parents": shown.filter(child_links__child=found),
        "children": queries.with_covers(shown.filter(parent_links__parent=found), scope),
        "page": page,
        "images": [member.image for member in page],
    }
    return render(request, "taxonomy/category.html", context)


@require_POST
def decide(request: PageRequest, category_id: int) -> HttpResponse:
    found = queries.category(request.user, category_id)
    decisions.edit(request.user, found.pk, status=request.POST.get("status"), name=request.POST.get("name"))
    return redirect("taxonomy:category", category_id)


@require_POST
def save(request: PageRequest, session_id: int) -> HttpResponse:
    session = turns.own_session(request.user, session_id)
    actions.save_as(request.user, session, request.POST.get("name", ""))
    messages.success(request, f"Saved. “{session.label}” will be under Categories in a moment.")
    return redirect("feedback:session", session_id)


def unfiled(request: PageRequest) -> HttpResponse:
    images = queries.unfiled(scope_for(request.user)).exclude(picture="").select_related("location").order_by("-pk")
    page = Paginator(images, PICTURES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "taxonomy/unfiled.html", {"page": page, "images": page})


def organise(request: PageRequest) -> HttpResponse:
    request.user.require(Role.MEMBER)
    return render(request, "taxonomy/organise.html")
