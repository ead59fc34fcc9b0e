from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Pages, Strict, id_field
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from search.copies import groups, ruling
from search.models import Ruling


class RulingBody(Strict):
    kind = serializers.ChoiceField(Ruling.Kind.values)
    images = serializers.ListField(child=id_field(), max_length=groups.MOST_SHOWN)
    kept = id_field(required=False)


def _ruling(row: Ruling) -> dict[str, Any]:
    images = sorted(image.pk for image in row.images.all())
    return {"id": row.pk, "kind": row.kind, "kept": row.kept_id, "images": images, "time": row.time}


class Copies(Endpoint):
    def get(self, request: Request, image_id: int) -> Response:
        scope = scope_for(self.actor)
        copies = groups.copies_of([scope.image(image_id).pk], scope).get(image_id, [])
        return self.paged(copies, lambda image: {"id": image.pk, "path": image.path})


class Groups(Endpoint):
    role = Role.CURATOR

    def get(self, request: Request) -> Response:
        scope, pages = scope_for(self.actor), Pages()
        rows: Any = pages.paginate_queryset(groups.open_groups(scope, request.GET.get("kind", "")), request)
        return pages.get_paginated_response([group.as_json() for group in groups.described(rows, scope)])


class Rulings(Endpoint):
    role = Role.CURATOR

    def get(self, request: Request) -> Response:
        return self.paged(groups.rulings(scope_for(self.actor)).prefetch_related("images"), _ruling)

    def post(self, request: Request) -> Response:
        body = self.body(RulingBody)
        if (body["kind"] == Ruling.Kind.KEPT) != ("kept" in body):
            raise Invalid("`kept` names the image to keep, and goes with the kind `kept` alone.")
        if "kept" in body:
            return Response(_ruling(ruling.keep(self.actor, body["kept"], body["images"])), 201)
        different = body["kind"] == Ruling.Kind.DIFFERENT
        return Response(_ruling(ruling.dismiss(self.actor, body["images"], different=different)), 201)


class OneRuling(Endpoint):
    def delete(self, request: Request, number: int) -> Response:
        ruling.undo(self.actor, number)
        return Response(status=204)
