"""What the search adds to the library's own pages: filters and facets on the grid, similar pictures in the viewer."""

from django.http import HttpResponse
from django.shortcuts import render

from cbvir.library.listing import Listing
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest
from search import facets
from search.asking.inquiry import Inquiry
from search.asking.question import Question

SIMILAR, CANDIDATES = 9, 500


def grid_facets(request: PageRequest) -> HttpResponse:
    listing = Listing.asked(request.user, request.GET)
    found = {name: values for name, values in facets.of(listing.images(), request.user).items() if values}
    return render(request, "search/grid_facets.html", {"facets": found, "listing": listing})


def similar(request: PageRequest, image_id: int) -> HttpResponse:
    scope = scope_for(request.user)
    inquiry = Inquiry(Question(examples=[scope.image(image_id).pk]), scope)
    is_indexed = image_id in inquiry.library.ids
    images = scope.in_order(inquiry.best(CANDIDATES).ids[:SIMILAR].tolist()) if is_indexed else []
    return render(request, "search/similar.html", {"images": images, "is_indexed": is_indexed})
