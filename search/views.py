from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from cbvir.errors import Unavailable
from cbvir.library import paths
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from
from search import browsing
from search.descriptors import EMBEDDING, TITLES

PAGE = 120


def folders(request: PageRequest) -> HttpResponse:
    scope, folder = scope_for(request.user), request.GET.get("path", "").strip("/")
    page = Paginator(browsing.directly_in(scope, folder), PAGE).get_page(request.GET.get("page"))
    trail = [(path, path.rpartition("/")[2]) for path in paths.folders_of(folder)][::-1]
    context = {
        "folder": folder,
        "name": folder.rpartition("/")[2],
        "trail": trail,
        "piles": browsing.subfolders(scope, folder) if page.number == 1 else [],
        "page": page,
        "images": scope.in_order(list(page)),
    }
    return render(request, "search/folders.html", context)


def clusters(request: PageRequest) -> HttpResponse:
    scope, descriptor = scope_for(request.user), request.GET.get("by", EMBEDDING)
    context: dict[str, object] = {"descriptor": descriptor, "descriptors": TITLES}
    try:
        if "medoid" in request.GET:
            members = browsing.cluster_members(scope, descriptor, number_from(request.GET, "medoid"))
            page = Paginator(members, PAGE).get_page(request.GET.get("page"))
            context |= {"page": page, "images": scope.in_order(list(page)), "medoid": members[0]}
        else:
            context["piles"] = browsing.clusters(scope, descriptor)
    except Unavailable as reason:
        context["waiting"] = str(reason)
    return render(request, "search/clusters.html", context)
