"""A person's own shortlists and saved searches."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from, numbers_from
from feedback.shortlists import downloads, keeping, saved, sharing

COVERS, TILES = 48, 120
MOST_CHOICES = 200


@never_cache
def overview(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect("shortlists:one", keeping.keep(request.user, request.POST.get("name", ""), [])[0].pk)
    page = Paginator(keeping.of(request.user), COVERS).get_page(request.GET.get("page"))
    return render(request, "shortlists/overview.html", {"page": page})


def choices(request: PageRequest) -> HttpResponse:
    return render(request, "shortlists/choices.html", {"shortlists": keeping.of(request.user)[:MOST_CHOICES]})


@never_cache
def one(request: PageRequest, shortlist_id: int) -> HttpResponse:
    shortlist, longest = keeping.own(request.user, shortlist_id), sharing.longest_days()
    context = {
        "shortlist": shortlist,
        "page": Paginator(keeping.images_of(shortlist), TILES).get_page(request.GET.get("page")),
        "absent": shortlist.entries.count() - shortlist.size,
        "links": sharing.links_of(shortlist),
        "longest_days": longest,
        "usual_days": min(sharing.USUAL_DAYS, longest),
        "only_here": not settings.PUBLIC_URL,
    }
    return render(request, "shortlists/one.html", context)


@require_POST
def rename(request: PageRequest, shortlist_id: int) -> HttpResponse:
    keeping.rename(request.user, shortlist_id, request.POST.get("name", ""))
    return redirect("shortlists:one", shortlist_id)


@require_POST
def remove(request: PageRequest, shortlist_id: int) -> HttpResponse:
    keeping.remove(request.user, shortlist_id, numbers_from(request.POST, "image"))
    return redirect("shortlists:one", shortlist_id)


@require_POST
def revoke(request: PageRequest, shortlist_id: int) -> HttpResponse:
    sharing.revoke(request.user, shortlist_id, number_from(request.POST, "link"))
    messages.success(request, _("That link no longer works."))
    return redirect("shortlists:one", shortlist_id)


@require_POST
def delete(request: PageRequest, shortlist_id: int) -> HttpResponse:
    keeping.delete(request.user, shortlist_id)
    messages.success(request, _("The shortlist is deleted. Its pictures are still in the library."))
    return redirect("shortlists:overview")


@require_POST
def download_selection(request: PageRequest) -> HttpResponseBase:
    images = keeping.chosen(request.user, numbers_from(request.POST, "image"))
    return downloads.archive(_("Pictures"), images, downloads.ORIGINALS)


@never_cache
def saved_searches(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        search = saved.save(request.user, number_from(request.POST, "session"), request.POST.get("name", ""))
        messages.success(request, _("Saved. Pictures that arrive from now on show under My searches."))
        return redirect("feedback:session", search.session_id)
    page = Paginator(saved.of(request.user), COVERS).get_page(request.GET.get("page"))
    return render(request, "shortlists/saved_searches.html", {"page": page})


@never_cache
def saved_search(request: PageRequest, saved_id: int) -> HttpResponse:
    """Each costs a search, so the list of them asks for its `glance` one at a time."""
    search = saved.own(request.user, saved_id)
    new = saved.new_images(search)
    page = Paginator(new, TILES).get_page(request.GET.get("page"))
    context = {"search": search, "page": page, "images": scope_for(request.user).in_order(list(page))}
    template = "shortlists/glance.html" if "glance" in request.GET else "shortlists/saved_search.html"
    return render(request, template, context | {"newest": max(new, default=0)})


@require_POST
def catch_up(request: PageRequest, saved_id: int) -> HttpResponse:
    saved.catch_up(request.user, saved_id, number_from(request.POST, "newest"))
    return redirect("shortlists:saved_searches")


@require_POST
def forget(request: PageRequest, saved_id: int) -> HttpResponse:
    saved.forget(request.user, saved_id)
    return redirect("shortlists:saved_searches")
