from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from cbvir.accounts.models import Role
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from, numbers_from
from search.copies import groups, ruling

PAGE = 20


def duplicates(request: PageRequest) -> HttpResponse:
    request.user.require(Role.CURATOR)
    if request.method == "POST":
        images = numbers_from(request.POST, "image")
        if "keep" in request.POST:
            ruling.keep(request.user, number_from(request.POST, "keep"), images)
            messages.success(request, _("The others are hidden, and no file was deleted. Undo it under Settled."))
        else:
            ruling.dismiss(request.user, images, different="different" in request.POST)
        return redirect(request.get_full_path())
    scope, kind = scope_for(request.user), request.GET.get("kind", "")
    page = Paginator(groups.open_groups(scope, kind), PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "groups": groups.described(list(page), scope), "kind": kind}
    return render(request, "search/duplicates.html", context)


def settled(request: PageRequest) -> HttpResponse:
    request.user.require(Role.CURATOR)
    if request.method == "POST":
        ruling.undo(request.user, number_from(request.POST, "undo"))
        return redirect(request.get_full_path())
    rulings = groups.rulings(scope_for(request.user)).select_related("kept__location")
    page = Paginator(rulings.prefetch_related("images__location"), PAGE).get_page(request.GET.get("page"))
    return render(request, "search/settled.html", {"page": page, "kind": "settled"})
