"""The pages that need no admin: the grid, one picture, and uploading."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from cbvir.api import LARGEST_ID
from cbvir.library import progress, uploads
from cbvir.library.models import Image, Source
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from

PAGE = 120
METER = progress.Meter()
DATE_FORMATS = {4: "Y", 7: "F Y", 10: "j F Y"}  # by the length of the date in ISO 8601


def grid(request: PageRequest) -> HttpResponse:
    """Newest first. Scrolling asks for the tiles `before` the last one's id."""
    if request.htmx and "before" in request.GET:
        return render(request, "library/more_tiles.html", _tiles(request))
    tiles = _tiles(request)
    return render(request, "library/grid.html", tiles | _status(request, len(tiles["images"])))


def status(request: PageRequest) -> HttpResponse:
    """Polled by the grid. Tiles are replaced only until they fill a page, so that nothing moves under the pointer."""
    shown, known = number_from(request.GET, "shown", 0), number_from(request.GET, "known", 0)
    context = _status(request, shown)
    if shown < PAGE and (context["ready"] != known or not shown):
        context |= _tiles(request)
        context |= {"shown": len(context["images"]), "replaces_tiles": True}
    else:
        context |= {"known": known, "new": max(context["ready"] - known, 0)}
    return render(request, "library/status.html", context)


def image(request: PageRequest, pk: int) -> HttpResponse:
    picture = scope_for(request.user).image(pk)
    ids = _ready(request).values_list("pk", flat=True)
    context = {
        "image": picture,
        "taken": datetime.fromisoformat(picture.taken) if picture.taken else None,
        "date_format": DATE_FORMATS.get(len(picture.date), "j F Y, H:i"),
        "keywords": [keyword.split("|") for keyword in picture.keywords],
        "newer": ids.filter(pk__gt=pk).order_by("pk").first(),
        "older": ids.filter(pk__lt=pk).order_by("-pk").first(),
    }
    return render(request, "library/image.html", context)


def upload(request: PageRequest) -> HttpResponse:
    context = {"collections": uploads.destinations(request.user), "most_bytes": uploads.MOST_BYTES}
    return render(request, "library/upload.html", context)


def _ready(request: PageRequest) -> QuerySet[Image]:
    return scope_for(request.user).listed().images().exclude(picture="")


def _tiles(request: PageRequest) -> dict[str, Any]:
    earlier = _ready(request).filter(pk__lt=number_from(request.GET, "before", LARGEST_ID))
    images = list(earlier.select_related("location").order_by("-pk")[:PAGE])
    return {"images": images, "before": images[-1].pk if len(images) == PAGE else None}


def _status(request: PageRequest, shown: int) -> dict[str, Any]:
    ready, notices = _ready(request).count(), list(Source.objects.values_list("notices", flat=True))
    reading = METER.read()
    if scope_for(request.user).filters:  # its numbers include hidden pictures
        reading = progress.Progress(reading.title)
    return {
        "ready": ready,
        "known": ready,
        "shown": shown,
        "progress": reading,
        "notices": progress.notices(),
        "has_sources": bool(notices),
        "is_partly_away": any(notices),
    }
