"""What every API view shares: its declaration, checks of its input, paging, and one shape of error."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NoReturn, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers, views
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir import throttles
from cbvir.accounts.models import Role, User
from cbvir.errors import Forbidden, Invalid, NotFound, Refusal, TooLarge
from cbvir.outages import outage

Method = TypeVar("Method", bound=Callable[..., Any])
LARGEST_ID = 2**63 - 1
NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # PostgreSQL stores no NUL, and UTF-8 has no lone surrogate
CODES = {refusal.status: refusal.code for refusal in (Invalid, Forbidden, NotFound)}


def check_storable(value: Any) -> None:
    """Refuses what would fail in a database, wherever it lies in `value`."""
    if isinstance(value, str):
        if NOT_TEXT.search(value):
            raise Invalid("The request holds a character that is not text: NUL, or half of a surrogate pair.")
    elif isinstance(value, int | float):
        if abs(value) > LARGEST_ID or math.isnan(value):
            raise Invalid("The request holds a number that is too large, or is not a number.")
    elif isinstance(value, QueryDict):
        check_storable(list(value.lists()))
    elif isinstance(value, Mapping):
        check_storable(list(value.items()))
    elif isinstance(value, list | tuple):
        for inner in value:
            check_storable(inner)


def check_address(request: HttpRequest, arguments: Mapping[str, Any]) -> None:
    """`arguments` are those that the path gives to the view."""
    try:
        check_storable(arguments)
    except Invalid as error:
        raise NotFound("There is nothing at this address.") from error
    check_storable(request.GET)


class AlwaysJson(DefaultContentNegotiation):
    """A browser asks for a thumbnail with `Accept: image/*`, which must not be a 406."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Strict(serializers.Serializer[Any]):
    """Refuses a field that it does not know: `"privat": true` must not pass for a public search."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(set(data) - set(self.fields))):
            raise Invalid(
                "There is no field {unknown!a}. There are: {names}.", unknown=unknown[0], names=", ".join(self.fields)
            )
        check_storable(checked := super().to_internal_value(data))
        return checked


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Paging(Strict):
    page = serializers.IntegerField(min_value=1, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=Pages.max_page_size, default=Pages.page_size)


@dataclass(frozen=True)
class Call:
    role: Role
    answers: dict[int, Any]
    body: type[Strict] | tuple[type[Strict], ...] | None
    query: type[Strict] | None


def call(
    role: Role,
    answer: Any = None,
    status: int | None = None,
    *,
    body: type[Strict] | tuple[type[Strict], ...] | None = None,
    query: type[Strict] | None = None,
    also: dict[int, Any] | None = None,
) -> Callable[[Method], Method]:
    """Declares a method of an `Endpoint`, for the checks and the schema alike. Its docstring is the summary.

    `role` is the least that may call it. `answer` is written as in `cbvir.openapi.shapes`, and `also` holds the
    answers with other statuses. `self.body()` and `self.query()` give what was sent, checked.
    """

    def declare(method: Method) -> Method:
        answers = {status or (204 if answer is None else 200): answer} | (also or {})
        vars(method)["call"] = Call(role, answers, body, query)
        return method

    return declare


class Endpoint(views.APIView):
    content_negotiation_class = AlwaysJson
    throttle_classes = [throttles.PerToken]
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in self.allowed_methods:
            raise exceptions.MethodNotAllowed(str(request.method))
        self.call = self.declaration(str(request.method))
        self.actor.require(self.call.role)
        check_address(request._request, kwargs)

    def declaration(self, method: str) -> Call:
        return getattr(self, method.lower()).call

    @property
    def actor(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def body(self, choice: type[Strict] | None = None) -> dict[str, Any]:
        """`choice` is for a call that declares several bodies."""
        return _checked(choice or self.call.body, self.request.data)

    def query(self) -> dict[str, Any]:
        given = self.request.query_params.copy()
        for name in Paging._declared_fields:
            given.pop(name, None)
        return _checked(self.call.query, given)

    def paged(self, rows: Any, shape: Callable[[Any], Any]) -> Response:
        return self.paged_together(rows, lambda page: map(shape, page))

    def paged_together(self, rows: Any, shapes: Callable[[list[Any]], Iterable[Any]]) -> Response:
        """`shapes` is given the whole page, so that it needs no query for each row."""
        given = self.request.query_params
        _checked(Paging, {name: given[name] for name in Paging._declared_fields if name in given})
        pages = Pages()
        return pages.get_paginated_response(list(shapes(pages.paginate_queryset(rows, self.request) or [])))

    def permission_denied(self, request: Request, message: Any = None, code: Any = None) -> NoReturn:
        # DRF checks permissions before throttles, so its own would never see an anonymous call.
        throttle = throttles.Anonymous()
        if not throttle.allow_request(request, self):
            self.throttled(request, throttle.wait() or 1)
        raise exceptions.NotAuthenticated("Log in, or send a valid token as 'Authorization: Bearer TOKEN'.")


def _checked(shape: Any, data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


def error_body(code: str, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        error = TooLarge("The fields of the form are larger than the limit.")
    elif isinstance(error, SuspiciousOperation | RecursionError):
        error = Invalid("The request cannot be read: {error}", error=error)
    error = outage(error) or error
    if isinstance(error, Refusal):
        return Response(error_body(error.code, str(error)), status=error.status)
    response = views.exception_handler(error, context)
    if response is not None:
        code = CODES.get(response.status_code) or getattr(error, "default_code", Refusal.code)
        response.data = error_body(code, sentence_of(response.data))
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


def server_error(request: HttpRequest) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return defaults.server_error(request)
    return JsonResponse(error_body("server_error", "The server failed. Its log says why."), status=500)


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> JsonResponse:
    return JsonResponse(error_body("not_found", "There is no such call. Addresses end with a slash."), status=404)
