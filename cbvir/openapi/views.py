from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, call
from cbvir.openapi.reference import Reference
from cbvir.pages import PageRequest


def _document() -> dict[str, Any]:
    from cbvir.openapi.schema import document  # drf-spectacular would slow every command's start

    return document()


class Document(Endpoint):
    @call(Role.VIEWER, dict)
    def get(self, request: Request) -> Response:
        """This API as an OpenAPI 3.1 document."""
        return Response(_document())


@require_safe
def reference(request: PageRequest) -> HttpResponse:
    return render(request, "openapi/reference.html", {"sections": Reference(_document()).sections()})
