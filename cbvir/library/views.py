"""The pages that need no admin: the grid, one picture, and uploading."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from cbvir.library import progress, remembering, uploads
from cbvir.library.listing import Listing
from cbvir.library.models import Source
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from

BLOCK = 120  # tiles that are fetched, laid out and dropped together
SPAN = 1000 * BLOCK  # on one page: Firefox cannot scroll past 17 million pixels
LONGEST_RUN = 10_000
METER = progress.Meter()


def grid(request: PageRequest) -> HttpResponse:
    listing = Listing.asked(request.user, request.GET)
    ready = remembering.count(listing.images())
    context = _status(request, listing, ready) | _first_block(request, listing, ready)
    return render(request, "library/grid.html", context)


def status(request: PageRequest) -> HttpResponse:
    """Polled by the grid. Tiles are replaced only until they fill a block, so that nothing moves under the pointer."""
    listing, known = Listing.asked(request.user, request.GET), number_from(request.GET, "known", 0)
    context = _status(request, listing, ready := remembering.count(listing.images()))
    if known < BLOCK and (ready != known or not ready):
        context |= _first_block(request, listing, ready) | {"replaces_tiles": True}
    else:
        context |= {"known": known, "new": max(ready - known, 0)}
    return render(request, "library/status.html", context)


def tiles(request: PageRequest) -> HttpResponse:
    """One block. Asked for by its neighbour's last or first id, it joins on exactly even if the library has changed."""
    listing, start = Listing.asked(request.user, request.GET), min(number_from(request.GET, "start", 0), 2**62)
    after, before = (number_from(request.GET, name, 0) for name in ("after", "before"))
    if (after or before) and (beyond := listing.after(after or before, backwards=not after)) is not None:
        ids = list(beyond[:BLOCK])[:: 1 if after else -1]
    else:
        ids = list(listing.ids()[start : start + BLOCK])
    return render(request, "library/tiles.html", {"images": listing.scope.in_order(ids), "listing": listing})


def run(request: PageRequest) -> JsonResponse:
    """The ids from one `end` to the `other`, or with neither all, for selecting more than the page holds."""
    listing = Listing.asked(request.user, request.GET)
    places = [listing.place_of(number_from(request.GET, name)) for name in ("end", "other") if name in request.GET]
    known = [place for place in places if place is not None]
    first, last = min(known, default=0), max(known, default=-1 if places else LONGEST_RUN)
    return JsonResponse({"images": list(listing.ids()[first : min(last + 1, first + LONGEST_RUN)])})


def image(request: PageRequest, pk: int) -> HttpResponse:
    listing, picture = Listing.asked(request.user, request.GET), scope_for(request.user).image(pk)
    earlier, later = listing.after(pk, backwards=True), listing.after(pk)
    context = {
        "image": picture,
        "listing": listing,
        "keywords": [keyword.split("|") for keyword in picture.keywords],
        "previous": None if earlier is None else earlier.first(),
        "next": None if later is None else later.first(),
    }
    return render(request, "library/image.html", context)


def upload(request: PageRequest) -> HttpResponse:
    context = {"collections": uploads.destinations(request.user), "most_bytes": uploads.MOST_BYTES}
    return render(request, "library/upload.html", context)


def _first_block(request: PageRequest, listing: Listing, ready: int) -> dict[str, Any]:
    """The block that holds the image `at`, where the reader left off."""
    page = Paginator(range(ready), SPAN).get_page(request.GET.get("page"))
    first, at = (page.number - 1) * SPAN, number_from(request.GET, "at", 0)
    place = (listing.place_of(at) or 0) if at else 0
    block = (place - first) // BLOCK if place in page.object_list else 0
    ids = remembering.listed(listing.ids()[first + block * BLOCK : first + (block + 1) * BLOCK])
    scroller = {"first": first, "count": len(page.object_list), "size": BLOCK, "block": block}
    return {"page": page, "scroller": scroller, "images": listing.scope.in_order(ids)}


def _status(request: PageRequest, listing: Listing, ready: int) -> dict[str, Any]:
    notices, reading = list(Source.objects.values_list("notices", flat=True)), METER.read()
    if scope_for(request.user).filters:  # its numbers include hidden pictures
        reading = progress.Progress(reading.title)
    return {
        "listing": listing,
        "ready": ready,
        "known": ready,
        "progress": reading,
        "notices": progress.notices(),
        "has_sources": bool(notices),
        "is_partly_away": any(notices),
    }
