from collections import defaultdict
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.api import Endpoint, Strict, id_field
from cbvir.library.scope import Scope, scope_for
from feedback.sessions import actions, turns
from taxonomy import decisions, queries
from taxonomy.models import Category


class SaveBody(Strict):
    session = id_field()
    name = serializers.CharField()


class DecisionBody(Strict):
    status = serializers.ChoiceField(list(decisions.STATUSES), required=False)
    name = serializers.CharField(required=False)


def _described(categories: QuerySet[Category], scope: Scope) -> list[dict[str, Any]]:
    parents = defaultdict(list)
    for parent, child in queries.links():
        parents[child].append(parent)
    rows: list[Any] = queries.with_covers(categories, scope)
    return [
        {name: getattr(row, name) for name in ("id", "name", "status", "size", "people", "searches", "agreement")}
        | {"parents": parents[row.pk], "cover": row.cover_image and row.cover_image.pk}
        for row in rows
    ]


class Categories(Endpoint):
    def get(self, request: Request) -> Response:
        return self.paged(_described(Category.objects.shown(), scope_for(self.actor)), dict)

    def post(self, request: Request) -> Response:
        body = self.body(SaveBody)
        actions.save_as(self.actor, turns.own_session(self.actor, body["session"]), body["name"])
        return Response(status=202)


class OneCategory(Endpoint):
    def get(self, request: Request, category_id: int) -> Response:
        category = queries.category(self.actor, category_id)
        return Response(_described(Category.objects.filter(pk=category.pk), scope_for(self.actor))[0])

    def patch(self, request: Request, category_id: int) -> Response:
        decisions.edit(self.actor, queries.category(self.actor, category_id).pk, **self.body(DecisionBody))
        return self.get(request, category_id)


class Members(Endpoint):
    def get(self, request: Request, category_id: int) -> Response:
        return self.paged(
            queries.members(queries.category(self.actor, category_id), scope_for(self.actor)),
            lambda member: {
                "id": member.image_id,
                "path": member.image.path,
                "confidence": member.confidence,
                "origin": member.source,
            },
        )


class Unfiled(Endpoint):
    def get(self, request: Request) -> Response:
        images = queries.unfiled(scope_for(self.actor)).select_related("location").order_by("pk")
        return self.paged(images, lambda image: {"id": image.pk, "path": image.path})
