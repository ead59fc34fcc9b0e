from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response, patch_cache_control
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.api import Endpoint
from cbvir.library import originals, previews
from cbvir.library.reports import linked_image_data
from cbvir.library.scope import scope_for

CACHE_SECONDS = 7 * 24 * 3600


class Images(Endpoint):
    def get(self, request: Request) -> Response:
        return self.paged(
            scope_for(self.actor).images().select_related("location__source").order_by("pk"), linked_image_data
        )


class OneImage(Endpoint):
    def get(self, request: Request, pk: int) -> Response:
        return Response(linked_image_data(scope_for(self.actor).image(pk)))


class Thumbnail(Endpoint):
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        image = scope_for(self.actor).image(pk)
        etag = f'"{image.picture}"'
        response = get_conditional_response(request, etag) or _jpeg(previews.small(image))
        return _cacheable(response, etag, is_versioned=request.GET.get("v") == image.picture[:12])


class Preview(Endpoint):
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        image = scope_for(self.actor).image(pk)
        etag = f'"large-{image.sample}-{image.edition}"'
        if unchanged := get_conditional_response(request, etag):
            return _cacheable(unchanged, etag)
        if jpeg := previews.preview_of(image):
            return _cacheable(_jpeg(jpeg), etag)
        return _cacheable(_jpeg(previews.small(image)), f'"{image.picture}"')


class Original(Endpoint):
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        image = scope_for(self.actor).image(pk)
        file = originals.opened(image)
        name = "".join(character if character.isprintable() else "_" for character in image.name)
        # Its name could make a browser take it for a page.
        response = FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")
        patch_cache_control(response, private=True, no_cache=True)
        return response


def _jpeg(data: bytes) -> HttpResponse:
    return HttpResponse(data, "image/jpeg")


def _cacheable(response: HttpResponseBase, etag: str, *, is_versioned: bool = False) -> HttpResponseBase:
    """Only an address that names the picture's version may be reused without asking."""
    response["ETag"] = etag
    patch_cache_control(response, private=True, max_age=CACHE_SECONDS if is_versioned else 0)
    return response
