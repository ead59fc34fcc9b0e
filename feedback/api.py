from datetime import datetime
from typing import Any, cast

from django.http import HttpResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import IMAGE_PATH, JPEG, Keyed, OrNull, Paged, Shape
from feedback.learners.registry import METHODS
from feedback.models import Goal, Mark, Round, Session
from feedback.sessions import actions, state, turns, uploads
from feedback.sessions.query import LARGEST_PAGE, Query, matches_of, query_of
from search.asking.body import ORDERS, QuestionBody
from search.descriptors import TITLES
from search.descriptors.distances import DISTANCES

HIT = Shape(
    "Hit",
    IMAGE_PATH,
    score=float,
    likely=bool | None,
    draft=OrNull(tuple(Mark.Value.values)),
    box=OrNull([float]),
    copies=[IMAGE_PATH],
    why={"like": [int], "category": int | None, "named": bool},
)
ROUND = Shape(
    "Round",
    id=int,
    round=int,
    page=[HIT],
    **dict.fromkeys(("matches", "indexed", "images"), int | None),
    matches_left=float | None,
    capped=bool | None,
    notice=str | None,
)
SEARCH = Shape(
    "Search",
    id=int,
    started=datetime,
    label=str,
    goal=(Goal.CATEGORY.value, Goal.TARGET.value),
    private=bool,
    text=str,
    examples=[int],
    filters=Keyed(str),
    pictures=[dict],
    palette=[dict],
    descriptors=[dict],
    layout=[[str | None]],
    ignore=[str],
    order=ORDERS,
    method=str,
    page_size=int,
)
MARK = Shape("Mark", image=int, mark=tuple(Mark.Value.values), round=int, time=datetime)
FACETS = Shape("Facets", matches=int, capped=bool, facets=Keyed([{"value": str, "label": str, "count": int}]))
OFFER = Shape(
    "Methods",
    methods=[{"name": str, "title": str, "help": str, "descriptors": [str]}],
    descriptors=Keyed(str),
    distances=[str],
)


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
    leaving = serializers.BooleanField(
        required=False, help_text="The draft counts from now on, and the page stays open."
    )


class RevisionBody(RoundBody, QueryBody):
    keep_marks = serializers.BooleanField(required=False)


class UndoBody(RoundBody):
    undo = id_field(required=False)


class Ordering(Strict):
    order = serializers.ChoiceField(ORDERS, required=False)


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
    @call(Role.VIEWER, Paged(SEARCH))
    def get(self, request: Request) -> Response:
        """Your searches, the newest first."""
        return self.paged(Session.objects.searches_of(self.actor).order_by("-pk"), _summary)

    @call(Role.VIEWER, ROUND, 201, body=QueryBody)
    def post(self, request: Request) -> Response:
        """Start a search, and get its first page."""
        return _state(actions.start(self.actor, cast(Query, self.body())), 201)


class OfSession(Endpoint):
    @property
    def session(self) -> Session:
        return turns.own_session(self.actor, self.kwargs["session_id"])


class Current(OfSession):
    @call(Role.VIEWER, ROUND)
    def get(self, request: Request, session_id: int) -> Response:
        """The page that waits for marks."""
        return _state(turns.open_round(self.session))


class Rounds(OfSession):
    @call(Role.VIEWER, ROUND, body=AnswerBody)
    def post(self, request: Request, session_id: int) -> Response:
        """Mark a page, and get the next one. Sending it again stores it once."""
        session, body = self.session, self.body()
        return _state(
            actions.answer(self.actor, session, body["round"], _by_image(body["marks"]), body.get("displayed"))
        )


class Draft(OfSession):
    @call(Role.VIEWER, body=DraftBody)
    def patch(self, request: Request, session_id: int) -> Response:
        """Keep marks for a page that is not sent yet. A null takes one back."""
        session, body = self.session, self.body()
        if body["marks"] or not body.get("leaving"):
            actions.draft(self.actor, session, body["round"], _by_image(body["marks"]))
        if body.get("leaving"):
            actions.leave(self.actor, session, body["round"])
        return Response(status=204)


class Revision(OfSession):
    @call(Role.VIEWER, ROUND, body=RevisionBody)
    def post(self, request: Request, session_id: int) -> Response:
        """Change the question. The marks stay, unless it turns to another subject."""
        session, body = self.session, self.body()
        number, keep_marks = body.pop("round"), body.pop("keep_marks", None)
        return _state(actions.revise(self.actor, session, number, cast(Query, body), keep_marks=keep_marks))


class Undo(OfSession):
    @call(Role.VIEWER, ROUND, body=UndoBody)
    def post(self, request: Request, session_id: int) -> Response:
        """Take back the last round, or the one numbered `undo`."""
        session, body = self.session, self.body()
        return _state(actions.undo(self.actor, session, body["round"], body.get("undo")))


class Marks(OfSession):
    @call(Role.VIEWER, Paged(MARK))
    def get(self, request: Request, session_id: int) -> Response:
        """The marks that stand in a search."""
        return self.paged(
            self.session.marks.order_by("pk"),
            lambda mark: {"image": mark.image_id, "mark": mark.value, "round": mark.round, "time": mark.time},
        )


class OneMark(OfSession):
    @call(Role.VIEWER)
    def delete(self, request: Request, session_id: int, image_id: int) -> Response:
        """Take back one mark."""
        actions.retract(self.actor, self.session, image_id)
        return Response(status=204)


class LikelyMatches(OfSession):
    @call(Role.VIEWER, Paged(Shape("Match", IMAGE_PATH, date=str)), query=Ordering)
    def get(self, request: Request, session_id: int) -> Response:
        """The likely matches of a search."""
        session, scope = self.session, scope_for(self.actor)
        return self.paged_together(
            matches_of(session).in_order(self.query().get("order", session.order)),
            lambda ids: ({"id": i.pk, "path": i.path, "date": i.date} for i in scope.in_order(ids)),
        )


class Facets(OfSession):
    @call(Role.VIEWER, FACETS)
    def get(self, request: Request, session_id: int) -> Response:
        """How the likely matches divide up. Each value fits the filter of its facet's name."""
        return Response(matches_of(self.session).as_json())


class UploadBody(Strict):
    file = serializers.FileField()


class Uploads(Endpoint):
    parser_classes = [MultiPartParser]

    @call(Role.VIEWER, Shape("Example", id=int, url=str), 201, body=UploadBody)
    def post(self, request: Request) -> Response:
        """Send a picture to search with. It is not added to the library."""
        upload = uploads.add(self.actor, self.body()["file"])
        return Response({"id": upload.pk, "url": reverse("feedback:upload", args=[upload.pk])}, 201)


class OneUpload(Endpoint):
    @call(Role.VIEWER, JPEG)
    def get(self, request: Request, upload_id: int) -> HttpResponse:
        """A picture that you sent to search with."""
        response = HttpResponse(uploads.read(self.actor, upload_id), "image/jpeg")
        patch_cache_control(response, private=True, no_cache=True)
        return response


class Methods(Endpoint):
    @call(Role.VIEWER, OFFER)
    def get(self, request: Request) -> Response:
        """The learners, descriptors and distances that a search can name."""
        methods = [
            {"name": name, "title": m.title, "help": m.help, "descriptors": [choice.name for choice in m.descriptors]}
            for name, m in METHODS.items()
        ]
        return Response({"methods": methods, "descriptors": TITLES, "distances": list(DISTANCES)})
