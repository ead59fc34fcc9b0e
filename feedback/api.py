from typing import Any, cast

from django.http import HttpResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.api import Endpoint, Pages, Strict, id_field
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from feedback.learners.registry import METHODS
from feedback.models import Goal, Mark, Round, Session
from feedback.sessions import actions, state, turns, uploads
from feedback.sessions.query import LARGEST_PAGE, Query, matches_of, query_of
from search.asking.body import ORDERS, QuestionBody
from search.descriptors import TITLES
from search.descriptors.distances import DISTANCES


class ChoiceBody(Strict):
    name = serializers.CharField()
    weight = serializers.FloatField(required=False)
    distance = serializers.CharField(required=False)


class QueryBody(QuestionBody):
    goal = serializers.ChoiceField([Goal.CATEGORY.value, Goal.TARGET.value], required=False)
    private = serializers.BooleanField(required=False)
    method = serializers.CharField(required=False, allow_blank=True)
    descriptors = serializers.ListField(child=ChoiceBody(), max_length=len(TITLES), required=False)
    page_size = serializers.IntegerField(min_value=1, max_value=LARGEST_PAGE, required=False)


class RoundBody(Strict):
    round = id_field()


class MarkBody(Strict):
    image = id_field()
    mark = serializers.ChoiceField(Mark.Value.values)


class AnswerBody(RoundBody):
    marks = serializers.ListField(child=MarkBody(), max_length=2 * LARGEST_PAGE, default=list)
    displayed = serializers.ListField(child=id_field(), max_length=2 * LARGEST_PAGE, required=False)


class DraftMarkBody(MarkBody):
    mark = serializers.ChoiceField(Mark.Value.values, allow_null=True)


class DraftBody(RoundBody):
    marks = serializers.ListField(child=DraftMarkBody(), max_length=2 * LARGEST_PAGE)


class RevisionBody(RoundBody, QueryBody):
    keep_marks = serializers.BooleanField(required=False)


class UndoBody(RoundBody):
    undo = id_field(required=False)


def _by_image(marks: list[dict[str, Any]]) -> dict[int, Any]:
    values: dict[int, Any] = {}
    for mark in marks:
        if values.setdefault(mark["image"], mark["mark"]) != mark["mark"]:
            raise Invalid("Image {mark} has two different marks.", mark=mark["image"])
    return values


def _state(shown: Round, status: int = 200) -> Response:
    return Response(state.as_json(shown), status)


def _summary(session: Session) -> dict[str, Any]:
    return {"id": session.pk, "started": session.started, "label": session.label, **query_of(session)}


class Sessions(Endpoint):
    def get(self, request: Request) -> Response:
        return self.paged(Session.objects.searches_of(self.actor).order_by("-pk"), _summary)

    def post(self, request: Request) -> Response:
        return _state(actions.start(self.actor, cast(Query, self.body(QueryBody))), 201)


class OfSession(Endpoint):
    @property
    def session(self) -> Session:
        return turns.own_session(self.actor, self.kwargs["session_id"])


class Current(OfSession):
    def get(self, request: Request, session_id: int) -> Response:
        return _state(turns.open_round(self.session))


class Rounds(OfSession):
    def post(self, request: Request, session_id: int) -> Response:
        session, body = self.session, self.body(AnswerBody)
        return _state(
            actions.answer(self.actor, session, body["round"], _by_image(body["marks"]), body.get("displayed"))
        )


class Draft(OfSession):
    def patch(self, request: Request, session_id: int) -> Response:
        session, body = self.session, self.body(DraftBody)
        actions.draft(self.actor, session, body["round"], _by_image(body["marks"]))
        return Response(status=204)


class Revision(OfSession):
    def post(self, request: Request, session_id: int) -> Response:
        session, body = self.session, self.body(RevisionBody)
        number, keep_marks = body.pop("round"), body.pop("keep_marks", None)
        return _state(actions.revise(self.actor, session, number, cast(Query, body), keep_marks=keep_marks))


class Undo(OfSession):
    def post(self, request: Request, session_id: int) -> Response:
        session, body = self.session, self.body(UndoBody)
        return _state(actions.undo(self.actor, session, body["round"], body.get("undo")))


class Marks(OfSession):
    def get(self, request: Request, session_id: int) -> Response:
        return self.paged(
            self.session.marks.order_by("pk"),
            lambda mark: {"image": mark.image_id, "mark": mark.value, "round": mark.round, "time": mark.time},
        )


class OneMark(OfSession):
    def delete(self, request: Request, session_id: int, image_id: int) -> Response:
        actions.retract(self.actor, self.session, image_id)
        return Response(status=204)


class LikelyMatches(OfSession):
    def get(self, request: Request, session_id: int) -> Response:
        session, pages = self.session, Pages()
        if (order := request.GET.get("order", session.order)) not in ORDERS:
            raise Invalid("The order must be one of: {names}.", names=", ".join(ORDERS))
        ids: Any = pages.paginate_queryset(cast(Any, matches_of(session).in_order(order)), request)
        images = scope_for(self.actor).in_order(ids)
        return pages.get_paginated_response([{"id": i.pk, "path": i.path, "date": i.date} for i in images])


class Facets(OfSession):
    def get(self, request: Request, session_id: int) -> Response:
        return Response(matches_of(self.session).as_json())


class UploadBody(Strict):
    file = serializers.FileField()


class Uploads(Endpoint):
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        upload = uploads.add(self.actor, self.body(UploadBody)["file"])
        return Response({"id": upload.pk, "url": reverse("feedback:upload", args=[upload.pk])}, 201)


class OneUpload(Endpoint):
    def get(self, request: Request, upload_id: int) -> HttpResponse:
        response = HttpResponse(uploads.read(self.actor, upload_id), "image/jpeg")
        patch_cache_control(response, private=True, no_cache=True)
        return response


class Methods(Endpoint):
    def get(self, request: Request) -> Response:
        methods = [
            {"name": name, "title": m.title, "help": m.help, "descriptors": [choice.name for choice in m.descriptors]}
            for name, m in METHODS.items()
        ]
        return Response({"methods": methods, "descriptors": TITLES, "distances": list(DISTANCES)})
