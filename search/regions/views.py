from django.http import HttpResponse
from django.shortcuts import redirect, render

from cbvir.accounts import access
from cbvir.accounts.models import Collection, Role
from cbvir.pages import PageRequest, number_from
from search.regions import building


def indexes(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    if request.method == "POST":
        collection = access.numbered(Collection, number_from(request.POST, "collection"))
        building.turn(request.user, collection, on="on" in request.POST)
        return redirect("search:regions")
    return render(request, "search/regions.html", {"collections": building.states(request.user)})
