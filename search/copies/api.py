from datetime import datetime
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import IMAGE_PATH, Paged, Shape
from search.copies import groups, ruling
from search.models import Ruling

FILE = Shape("DuplicateFile", IMAGE_PATH, source=str, width=int, height=int, format=str, size=int)
GROUP = Shape("Duplicates", kind=tuple(groups.KINDS), size=int, images=[FILE])
RULING = Shape("DuplicatesRuling", id=int, kind=tuple(Ruling.Kind.values), kept=int | None, images=[int], time=datetime)


class OfKind(Strict):
    kind = serializers.ChoiceField(list(groups.KINDS), allow_blank=True, default="")


class RulingBody(Strict):
    kind = serializers.ChoiceField(Ruling.Kind.values)
    images = serializers.ListField(child=id_field(), max_length=groups.MOST_SHOWN)
    kept = id_field(required=False)


def _ruling(row: Ruling) -> dict[str, Any]:
    images = sorted(image.pk for image in row.images.all())
    return {"id": row.pk, "kind": row.kind, "kept": row.kept_id, "images": images, "time": row.time}


class Copies(Endpoint):
    @call(Role.VIEWER, Paged(IMAGE_PATH))
    def get(self, request: Request, image_id: int) -> Response:
        """The other files of the same picture, the best first."""
        scope = scope_for(self.actor)
        copies = groups.copies_of([scope.image(image_id).pk], scope).get(image_id, [])
        return self.paged(copies, lambda image: {"id": image.pk, "path": image.path})


class Groups(Endpoint):
    @call(Role.CURATOR, Paged(GROUP), query=OfKind)
    def get(self, request: Request) -> Response:
        """The groups of duplicates that no ruling has settled."""
        scope = scope_for(self.actor)
        return self.paged_together(
            groups.open_groups(scope, self.query()["kind"]),
            lambda rows: (group.as_json() for group in groups.described(rows, scope)),
        )


class Rulings(Endpoint):
    @call(Role.CURATOR, Paged(RULING))
    def get(self, request: Request) -> Response:
        """The rulings on duplicates, the latest first."""
        return self.paged(groups.rulings(scope_for(self.actor)).prefetch_related("images"), _ruling)

    @call(Role.CURATOR, RULING, 201, body=RulingBody)
    def post(self, request: Request) -> Response:
        """Keep one of a group and hide the others, or dismiss the group."""
        body = self.body()
        if (body["kind"] == Ruling.Kind.KEPT) != ("kept" in body):
            raise Invalid("`kept` names the image to keep, and goes with the kind `kept` alone.")
        if "kept" in body:
            return Response(_ruling(ruling.keep(self.actor, body["kept"], body["images"])), 201)
        different = body["kind"] == Ruling.Kind.DIFFERENT
        return Response(_ruling(ruling.dismiss(self.actor, body["images"], different=different)), 201)


class OneRuling(Endpoint):
    @call(Role.CURATOR)
    def delete(self, request: Request, number: int) -> Response:
        """Undo a ruling."""
        ruling.undo(self.actor, number)
        return Response(status=204)
