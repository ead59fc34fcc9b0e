"""What a link shows. Each request checks it again, and none gives out an original, a folder or a position."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_safe

from cbvir import file_names
from cbvir.errors import Forbidden, NotFound
from cbvir.library import previews
from cbvir.library.models import Image
from feedback.shortlists import downloads, keeping, sharing
from feedback.shortlists.models import Link
from feedback.shortlists.views import TILES

View = Callable[..., HttpResponseBase]


def _by_link(view: View) -> View:
    @login_not_required
    @require_safe
    @wraps(view)
    def checked(request: HttpRequest, secret: str, **arguments: Any) -> HttpResponseBase:
        response = view(request, sharing.find(secret), **arguments)
        response["X-Robots-Tag"] = "noindex, nofollow"
        add_never_cache_headers(response)
        return response

    return checked


@_by_link
def shortlist(request: HttpRequest, link: Link) -> HttpResponse:
    page = Paginator(keeping.images_of(link.shortlist), TILES).get_page(request.GET.get("page"))
    return render(request, "shortlists/shared.html", {"link": link, "page": page})


@_by_link
def picture(request: HttpRequest, link: Link, image_id: int) -> HttpResponse:
    image, ids = _image(link, image_id), list(keeping.images_of(link.shortlist).values_list("pk", flat=True))
    place = ids.index(image.pk)
    previous, following = ([0, *ids, 0][place + step] for step in (0, 2))
    context = {"link": link, "image": image, "previous": previous, "next": following, "page": place // TILES + 1}
    return render(request, "shortlists/shared_picture.html", context)


@_by_link
def small(request: HttpRequest, link: Link, image_id: int) -> HttpResponse:
    return HttpResponse(previews.small(_image(link, image_id)), "image/jpeg")


@_by_link
def large(request: HttpRequest, link: Link, image_id: int) -> FileResponse:
    image, edition = _image(link, image_id), downloads.RENDERINGS
    return FileResponse(edition.open(image), filename=file_names.safe(edition.name(image)), content_type="image/jpeg")


@_by_link
def download(request: HttpRequest, link: Link) -> HttpResponseBase:
    if not link.allows_download:
        raise Forbidden("This link is for looking only.")
    return downloads.archive(link.shortlist.name, keeping.images_of(link.shortlist), downloads.RENDERINGS)


def _image(link: Link, image_id: int) -> Image:
    if image := keeping.images_of(link.shortlist).filter(pk=image_id).first():
        return image
    raise NotFound("That picture is not on this shortlist.")
