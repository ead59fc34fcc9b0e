from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Pages, Strict, id_field
from cbvir.errors import Invalid
from cbvir.library.corrections import history, planning
from cbvir.library.corrections.fields import LONGEST
from cbvir.library.scope import scope_for


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=2 * LONGEST, **options)


class Chosen(Strict):
    images = serializers.ListField(child=id_field(), required=False, allow_empty=False, max_length=planning.MOST_IDS)
    source = serializers.CharField(required=False, max_length=200)  # type: ignore[assignment]
    folder = serializers.CharField(required=False, max_length=4096)
    words = serializers.CharField(required=False, max_length=1000)
    everything = serializers.BooleanField(required=False)


class Replacement(Strict):
    field = serializers.CharField(max_length=100)
    old = _text()
    new = _text()


class Wish(Strict):
    select = Chosen()
    set = serializers.DictField(child=_text(allow_null=True), required=False)
    expected = serializers.DictField(child=_text(), required=False)
    replace = Replacement(required=False)
    dry_run = serializers.BooleanField(default=False)


class TableWish(Strict):
    file = serializers.FileField()
    dry_run = serializers.BooleanField(default=False)


class ForCurators(Endpoint):
    role = Role.CURATOR

    def carry_out(self, plan: planning.Plan, dry_run: bool) -> Response:
        correction = None if dry_run else history.correct(self.actor, plan)
        first = [change._asdict() for change in plan.changes[: Pages.max_page_size]]
        answer = {"id": correction.pk if correction else None, **plan.summary(), "first_changes": first}
        return Response(answer, 201 if correction else 200)

    def described(self, pk: int) -> Response:
        return Response(history.described(self.actor, [history.one(self.actor, pk)])[0])


class Corrections(ForCurators):
    def get(self, request: Request) -> Response:
        pages = Pages()
        page = pages.paginate_queryset(history.listed(self.actor), request) or []
        return pages.get_paginated_response(history.described(self.actor, page))

    def post(self, request: Request) -> Response:
        wish = self.body(Wish)
        selection, replace = planning.Selection(**wish["select"]), wish.get("replace")
        if replace and wish.keys() & {"set", "expected"}:
            raise Invalid("Send either set or replace.")
        if replace:
            plan = planning.of_replacement(self.actor, selection, replace["field"], replace["old"], replace["new"])
        else:
            plan = planning.of_values(self.actor, selection, wish.get("set", {}), wish.get("expected"))
        return self.carry_out(plan, wish["dry_run"])


class Table(ForCurators):
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        wish = self.body(TableWish)
        return self.carry_out(planning.of_table(self.actor, wish["file"], wish["file"].name), wish["dry_run"])


class OneCorrection(ForCurators):
    def get(self, request: Request, pk: int) -> Response:
        return self.described(pk)


class Changes(ForCurators):
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(history.of_correction(self.actor, history.one(self.actor, pk)), history.change_data)


class Undo(ForCurators):
    def post(self, request: Request, pk: int) -> Response:
        return self.described(history.undo(self.actor, pk).pk)


class Redo(ForCurators):
    def post(self, request: Request, pk: int) -> Response:
        return self.described(history.publish(self.actor, pk).pk)


class OfImage(ForCurators):
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(history.of_image(self.actor, scope_for(self.actor).image(pk).pk), history.change_data)
