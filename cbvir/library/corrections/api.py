from datetime import datetime
from functools import partial
from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Pages, Strict, call, id_field
from cbvir.errors import Invalid
from cbvir.library.corrections import history, planning
from cbvir.library.corrections.fields import LONGEST
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import Paged, Shape

AUTHORSHIP = Shape("Authorship", by=str, time=datetime, state=tuple(history.State.values))
CORRECTION = Shape("Correction", AUTHORSHIP, id=int, origin=str, images=int, changes=int)
PLANNED = Shape("PlannedChange", **planning.Planned.__annotations__)
CHANGE = Shape("Change", PLANNED, AUTHORSHIP, correction=int)
PLAN = Shape("Plan", id=int | None, images=int, changes=int, first_changes=[PLANNED])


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


class Correcting(Endpoint):
    def carry_out(self, plan: planning.Plan, dry_run: bool) -> Response:
        correction = None if dry_run else history.correct(self.actor, plan)
        first = [change._asdict() for change in plan.changes[: Pages.max_page_size]]
        answer = {"id": correction.pk if correction else None, **plan.summary(), "first_changes": first}
        return Response(answer, 201 if correction else 200)

    def described(self, pk: int) -> Response:
        return Response(history.described(self.actor, [history.one(self.actor, pk)])[0])


class Corrections(Correcting):
    @call(Role.CURATOR, Paged(CORRECTION))
    def get(self, request: Request) -> Response:
        """The corrections, newest first."""
        return self.paged_together(history.listed(self.actor), partial(history.described, self.actor))

    @call(Role.CURATOR, PLAN, 201, also={200: PLAN}, body=Wish)
    def post(self, request: Request) -> Response:
        """Set fields of the chosen images, or replace text in one field.

        A null value goes back to what the file says. The answer is 200 after a dry run, or if nothing changes.
        """
        wish = self.body()
        selection, replace = planning.Selection(**wish["select"]), wish.get("replace")
        if replace and wish.keys() & {"set", "expected"}:
            raise Invalid("Send either set or replace.")
        if replace:
            plan = planning.of_replacement(self.actor, selection, replace["field"], replace["old"], replace["new"])
        else:
            plan = planning.of_values(self.actor, selection, wish.get("set", {}), wish.get("expected"))
        return self.carry_out(plan, wish["dry_run"])


class Table(Correcting):
    parser_classes = [MultiPartParser]

    @call(Role.CURATOR, PLAN, 201, also={200: PLAN}, body=TableWish)
    def post(self, request: Request) -> Response:
        """Correct images from a table."""
        wish = self.body()
        return self.carry_out(planning.of_table(self.actor, wish["file"], wish["file"].name), wish["dry_run"])


class OneCorrection(Correcting):
    @call(Role.CURATOR, CORRECTION)
    def get(self, request: Request, pk: int) -> Response:
        """A correction."""
        return self.described(pk)


class Changes(Endpoint):
    @call(Role.CURATOR, Paged(CHANGE))
    def get(self, request: Request, pk: int) -> Response:
        """What a correction changed."""
        return self.paged(history.of_correction(self.actor, history.one(self.actor, pk)), history.change_data)


class Undo(Correcting):
    @call(Role.CURATOR, CORRECTION)
    def post(self, request: Request, pk: int) -> Response:
        """Undo a correction. Later ones of the same fields stand."""
        return self.described(history.undo(self.actor, pk).pk)


class Redo(Correcting):
    @call(Role.CURATOR, CORRECTION)
    def post(self, request: Request, pk: int) -> Response:
        """Make an undone correction hold again."""
        return self.described(history.publish(self.actor, pk).pk)


class OfImage(Endpoint):
    @call(Role.CURATOR, Paged(CHANGE))
    def get(self, request: Request, pk: int) -> Response:
        """The corrections of one image, newest first."""
        return self.paged(history.of_image(self.actor, scope_for(self.actor).image(pk).pk), history.change_data)
