from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import DisallowedHost
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from cbvir import api
from cbvir.errors import Conflict, Invalid, Refusal, TooLarge, Unavailable
from cbvir.models import Counter
from cbvir.outages import outage

Handler = Callable[[HttpRequest], HttpResponse]

LARGEST_UPLOAD = 2 * 2**30

# Style attributes carry each tile's proportions. Nothing is loaded from another site.
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; style-src-attr 'unsafe-inline'; "
    "object-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)


def health(handle: Handler) -> Handler:
    """Comes before the check of the host name, since monitors call by any address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/healthz":
            return handle(request)
        try:
            Counter.objects.exists()
        except DatabaseError:
            return HttpResponse("The database does not answer.\n", "text/plain", status=503)
        return HttpResponse("ok\n", "text/plain")

    return middleware


def known_host(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            reason = "cbvir does not answer under this name. Start it with --public-url and this address.\n"
            if request.path.startswith("/api/"):
                return JsonResponse(api.error_body(Invalid.code, reason.strip()), status=Invalid.status)
            return HttpResponse(reason, "text/plain", status=400)
        return handle(request)

    return middleware


def body_limit(handle: Handler) -> Handler:
    """Refuses from the header, before anything is read. DRF's parser does not apply Django's own limit."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_upload, stated = request.content_type == "multipart/form-data", request.META.get("CONTENT_LENGTH", "")
        limit = LARGEST_UPLOAD if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if stated.isdecimal() and int(stated[:20]) > limit:
            reason = f"The request is larger than the limit of {limit // 2**20:,} MB."
            return JsonResponse(api.error_body(TooLarge.code, reason), status=TooLarge.status)
        return handle(request)

    return middleware


def content_policy(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = handle(request)
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


class RefusalPages(MiddlewareMixin):
    """A refused form goes back to its page with the reason. Any other refusal is a page of its own."""

    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: dict[str, Any]) -> HttpResponse | None:
        if not request.path.startswith("/api/"):  # which checks for itself, once it knows who calls
            try:
                api.check_address(request, kwargs)
                api.check_storable(request.POST)
            except Refusal as refusal:
                return self.process_exception(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if reason := outage(error):
            return HttpResponse(f"{reason}\n", "text/plain", status=reason.status)  # a page would need the database
        if not isinstance(error, Refusal):
            return None
        origin = request.headers.get("Referer", "")
        can_retry = request.method == "POST" and isinstance(error, Invalid | Conflict | Unavailable)
        if can_retry and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(error))
            return HttpResponseRedirect(origin)
        return render(request, "cbvir/refusal.html", {"reason": str(error)}, status=error.status)
