from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response, patch_cache_control
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, call
from cbvir.library import originals, previews
from cbvir.library.reports import linked_image_data
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import IMAGE_PATH, JPEG, File, Paged, Shape

CACHE_SECONDS = 7 * 24 * 3600

IMAGE = Shape(
    "Image",
    IMAGE_PATH,
    **dict.fromkeys(("source", "title", "caption", "creator", "credit", "rights", "reference", "place"), str),
    **dict.fromkeys(("format", "checksum", "note", "thumbnail", "preview", "original", "page"), str),
    **dict.fromkeys(("width", "height", "size"), int),
    keywords=[str],
    rating=int | None,
    taken=str | None,
    corrected=[str],
    encoding_guessed=bool,
    missing=bool,
)


class Images(Endpoint):
    @call(Role.VIEWER, Paged(IMAGE))
    def get(self, request: Request) -> Response:
        """Every image, by id."""
        return self.paged(
            scope_for(self.actor).images().select_related("location__source").order_by("pk"), linked_image_data
        )


class OneImage(Endpoint):
    @call(Role.VIEWER, IMAGE)
    def get(self, request: Request, pk: int) -> Response:
        """An image's metadata and addresses."""
        return Response(linked_image_data(scope_for(self.actor).image(pk)))


class Thumbnail(Endpoint):
    @call(Role.VIEWER, JPEG, also={304: None})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The whole picture, small, upright and in sRGB."""
        image = scope_for(self.actor).image(pk)
        etag = f'"{image.picture}"'
        response = get_conditional_response(request, etag) or _jpeg(previews.small(image))
        return _cacheable(response, etag, is_versioned=request.GET.get("v") == image.picture[:12])


class Preview(Endpoint):
    @call(Role.VIEWER, JPEG, also={304: None})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The picture at the size of a screen, or its thumbnail while the file is out of reach."""
        image = scope_for(self.actor).image(pk)
        etag = f'"large-{image.sample}-{image.edition}"'
        if unchanged := get_conditional_response(request, etag):
            return _cacheable(unchanged, etag)
        if jpeg := previews.preview_of(image):
            return _cacheable(_jpeg(jpeg), etag)
        return _cacheable(_jpeg(previews.small(image)), f'"{image.picture}"')


class Original(Endpoint):
    @call(Role.VIEWER, File("application/octet-stream"))
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The file itself."""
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
