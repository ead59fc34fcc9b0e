from datetime import datetime
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.errors import Invalid
from cbvir.openapi.shapes import IMAGE_PATH, Keyed, OrNull, Paged, Shape, Sometimes
from taxonomy.campaigns import access, answering, audits, reports, running, subjects, tables
from taxonomy.campaigns.models import Campaign
from taxonomy.campaigns.sampling import Figure
from taxonomy.campaigns.subjects import About

BRIEF = Shape("Campaign", id=int, kind=str, title=str, answers_offered=[str], closed=bool)
STATE = Shape(
    "CampaignState",
    BRIEF,
    instructions=str,
    examples=Keyed([int]),
    status=("asking", "sure", "spent", "finished", "closed"),
    progress=float,
    your_answers=int,
)
FIGURE = OrNull(Shape("Figure", **Figure.__annotations__))
RESULTS = {
    **dict.fromkeys(("images", "answered_images", "unsure_images", "answers"), int),
    "target": float,
    "budget": int | None,
    "expected_accuracy": float | None,
    "labels": [{"label": str, "images": int, "category": int | None}],
    "people": [{"name": str, "answers": int, "accuracy": float | None}],
    "models": [str],
    "audits": [int],
    "audit": OrNull({"population": int, "judged": int, "precision": FIGURE, "recall": FIGURE, "accuracy": FIGURE}),
}
REPORT = Shape("CampaignReport", STATE, **RESULTS)
STATE_OR_REPORT = STATE.fields | {name: Sometimes(shape) for name, shape in RESULTS.items()}
GRID = Shape("Grid", grid=int | None, images=[IMAGE_PATH.fields | {"answer": str | None}])
FLAG = Shape("Flag", id=int, image=str, user=str, note=str, time=datetime)
LABELLED = Shape(
    "Labelled",
    id=int,
    image=str,
    source=str,
    label=str | None,
    state=("answered", "tied", "unsure", "predicted", "unasked"),
    confidence=float | None,
    answers=int,
)


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **options)


class AboutBody(Strict):
    folder = _text()
    category = id_field(required=False)
    filters = serializers.DictField(child=serializers.CharField(), required=False)
    images = serializers.ListField(child=id_field(), required=False, max_length=subjects.MOST_IMAGES)
    text = _text()
    search = id_field(required=False)
    matches = serializers.IntegerField(required=False, min_value=1, max_value=subjects.MOST_IMAGES)


class WordingBody(Strict):
    title = _text()
    instructions = _text()
    budget = serializers.IntegerField(required=False)


class StartBody(WordingBody):
    labels = serializers.ListField(child=serializers.CharField())
    about = AboutBody(required=False)
    examples = serializers.DictField(child=serializers.ListField(child=id_field()), required=False)
    target = serializers.FloatField(required=False)


class ChangeBody(WordingBody):
    target = serializers.FloatField(required=False)
    closed = serializers.BooleanField(required=False)


class AuditBody(WordingBody):
    category = id_field(required=False)
    campaign = id_field(required=False)
    size = serializers.IntegerField(required=False)
    votes = serializers.IntegerField(required=False)


class GridBody(Strict):
    size = serializers.IntegerField(required=False)


class OneAnswer(Strict):
    image = id_field()
    answer = serializers.CharField()


class ListBody(Strict):
    answers = OneAnswer(many=True)

    def validate_answers(self, answers: list[dict[str, Any]]) -> dict[int, str]:
        words = {one["image"]: one["answer"] for one in answers}
        if len(words) < len(answers):
            raise Invalid("An image has more than one answer.")
        return words


class AnswersBody(ListBody):
    grid = id_field(required=False)


class PredictionsBody(ListBody):
    model = serializers.CharField()


class UndoBody(Strict):
    grid = id_field()


class FlagBody(Strict):
    image = id_field()
    note = _text(default="")


class LabelQuery(Strict):
    label = _text()  # type: ignore[assignment]


class CampaignEndpoint(Endpoint):
    @property
    def campaign(self) -> Campaign:
        return access.campaign(self.actor, self.kwargs["campaign_id"])


class Campaigns(CampaignEndpoint):
    @call(Role.MEMBER, Paged(BRIEF))
    def get(self, request: Request) -> Response:
        """The campaigns, newest first. Members see only the open ones."""
        return self.paged(access.campaigns(self.actor), reports.brief)

    @call(Role.CURATOR, REPORT, 201, body=StartBody)
    def post(self, request: Request) -> Response:
        """Ask "is this an X?" with one label, or "which one of these?" with several."""
        body = self.body()
        campaign = running.start(self.actor, body.pop("labels"), About(**body.pop("about", {})), **body)
        return Response(reports.for_curator(self.actor, campaign), status=201)


class Audits(CampaignEndpoint):
    @call(Role.CURATOR, REPORT, 201, body=AuditBody)
    def post(self, request: Request) -> Response:
        """Start a random audit of a category, or of a campaign's labels."""
        return Response(reports.for_curator(self.actor, audits.start(self.actor, **self.body())), status=201)


class OneCampaign(CampaignEndpoint):
    @call(Role.MEMBER, STATE_OR_REPORT)
    def get(self, request: Request, campaign_id: int) -> Response:
        """A campaign's instructions and progress, and for a curator its results."""
        report = reports.for_curator if self.actor.has(Role.CURATOR) else reports.for_member
        return Response(report(self.actor, self.campaign))

    @call(Role.CURATOR, REPORT, body=ChangeBody)
    def patch(self, request: Request, campaign_id: int) -> Response:
        """Reword, close or reopen a campaign, or change its target or budget."""
        running.change(self.actor, self.campaign, **self.body())
        return self.get(request, campaign_id)


class Grids(CampaignEndpoint):
    @call(Role.MEMBER, GRID, body=GridBody)
    def post(self, request: Request, campaign_id: int) -> Response:
        """The caller's open grid, or a new one. `grid` is null when nothing is left to ask."""
        grid = answering.next_grid(self.actor, campaign := self.campaign, **self.body())
        return Response(reports.grid_state(self.actor, campaign, grid))


class Answers(CampaignEndpoint):
    @call(Role.MEMBER, {"grid": int, "recorded": int}, body=AnswersBody)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Answer a grid, or without `grid` any of the campaign's images."""
        campaign, body = self.campaign, self.body()
        grid = answering.answer(self.actor, campaign, body["answers"], body.get("grid"))
        return Response({"grid": grid.pk, "recorded": len(grid.answers)})


class Undo(CampaignEndpoint):
    @call(Role.MEMBER, GRID, body=UndoBody)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Take back the answers to a grid, which opens again."""
        answering.undo(self.actor, campaign := self.campaign, self.body()["grid"])
        return Response(reports.grid_state(self.actor, campaign, answering.next_grid(self.actor, campaign)))


class Flags(CampaignEndpoint):
    @call(Role.CURATOR, Paged(FLAG))
    def get(self, request: Request, campaign_id: int) -> Response:
        """The images that people flagged, newest first."""
        return self.paged(reports.flags(self.actor, self.campaign), reports.flag_row)

    @call(Role.MEMBER, body=FlagBody)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Flag an image, with a note for the curators."""
        answering.flag(self.actor, self.campaign, **self.body())
        return Response(status=204)


class Predictions(CampaignEndpoint):
    @call(Role.CURATOR, {"recorded": int}, body=PredictionsBody)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Record a model's predictions as one more voter."""
        campaign, body = self.campaign, self.body()
        return Response({"recorded": tables.predict(self.actor, campaign, body["model"], body["answers"])})


class Labels(CampaignEndpoint):
    @call(Role.CURATOR, Paged(LABELLED), query=LabelQuery)
    def get(self, request: Request, campaign_id: int) -> Response:
        """Each image with its most likely label."""
        return self.paged(reports.Labels(self.actor, self.campaign, **self.query()), dict)
