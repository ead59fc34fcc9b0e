"""What every API view shares: one shape of error, and a throttle on anonymous calls."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NoReturn, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers, views
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir import throttles
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, Refusal
from cbvir.outages import outage

Body = TypeVar("Body", bound=serializers.Serializer[Any])
LARGEST_ID = 2**63 - 1


class AlwaysJson(DefaultContentNegotiation):
    """A browser asks for a thumbnail with `Accept: image/*`, which must not be a 406."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Strict(serializers.Serializer[Any]):
    """Refuses a field that it does not know: `"privat": true` must not pass for a public search."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(set(data) - set(self.fields))):
            raise Invalid(f"There is no field {unknown[0]!a}. There are: {', '.join(self.fields)}.")
        return super().to_internal_value(data)


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Endpoint(views.APIView):
    content_negotiation_class = AlwaysJson
    throttle_classes = [throttles.PerToken]
    role = Role.VIEWER  # the least that any of its methods needs

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.actor.require(self.role)

    @property
    def actor(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def body(self, shape: type[Body]) -> dict[str, Any]:
        serializer = shape(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def paged(self, rows: Any, shape: Callable[[Any], Any]) -> Response:
        pages = Pages()
        page: list[Any] = pages.paginate_queryset(rows, self.request) or []
        return pages.get_paginated_response([shape(row) for row in page])

    def permission_denied(self, request: Request, message: Any = None, code: Any = None) -> NoReturn:
        # DRF checks permissions before throttles, so its own would never see an anonymous call.
        throttle = throttles.Anonymous()
        if not throttle.allow_request(request, self):
            self.throttled(request, throttle.wait() or 1)
        raise exceptions.NotAuthenticated("Log in, or send a valid token as 'Authorization: Bearer TOKEN'.")


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


def error_body(code: str, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, SuspiciousOperation | RecursionError):
        error = Invalid(f"The request cannot be read: {error}")
    error = outage(error) or error
    if isinstance(error, Refusal):
        return Response(error_body(error.code, str(error)), status=error.status)
    response = views.exception_handler(error, context)
    if response is not None:
        response.data = error_body(getattr(error, "default_code", "not_found"), sentence_of(response.data))
    return response


def sentence_of(detail: Any) -> str:
    """DRF's nested errors as text that names each field."""
    return " ".join(islice(_sentences(detail), 5))


def _sentences(detail: Any, place: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _sentences(inner, place if key in ("detail", "non_field_errors") else f"{place}.{key}")
    elif isinstance(detail, list):
        for position, inner in enumerate(detail):
            yield from _sentences(inner, place if isinstance(inner, str) else f"{place}.{position}")
    else:
        yield f"{place[1:]}: {detail}" if place else str(detail)


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> JsonResponse:
    return JsonResponse(error_body("not_found", "There is no such call. Addresses end with a slash."), status=404)
