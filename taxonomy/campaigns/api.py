from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, id_field
from cbvir.errors import Invalid
from taxonomy.campaigns import access, answering, audits, reports, running, subjects, tables
from taxonomy.campaigns.models import Campaign
from taxonomy.campaigns.subjects import About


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


class CampaignEndpoint(Endpoint):
    role = Role.MEMBER

    @property
    def campaign(self) -> Campaign:
        return access.campaign(self.actor, self.kwargs["campaign_id"])


class Campaigns(CampaignEndpoint):
    def get(self, request: Request) -> Response:
        return self.paged(access.campaigns(self.actor), reports.brief)

    def post(self, request: Request) -> Response:
        self.actor.require(Role.CURATOR)
        body = self.body(StartBody)
        campaign = running.start(self.actor, body.pop("labels"), About(**body.pop("about", {})), **body)
        return Response(reports.for_curator(self.actor, campaign), status=201)


class Audits(CampaignEndpoint):
    role = Role.CURATOR

    def post(self, request: Request) -> Response:
        return Response(reports.for_curator(self.actor, audits.start(self.actor, **self.body(AuditBody))), status=201)


class OneCampaign(CampaignEndpoint):
    def get(self, request: Request, campaign_id: int) -> Response:
        report = reports.for_curator if self.actor.has(Role.CURATOR) else reports.for_member
        return Response(report(self.actor, self.campaign))

    def patch(self, request: Request, campaign_id: int) -> Response:
        running.change(self.actor, self.campaign, **self.body(ChangeBody))
        return self.get(request, campaign_id)


class Grids(CampaignEndpoint):
    def post(self, request: Request, campaign_id: int) -> Response:
        grid = answering.next_grid(self.actor, campaign := self.campaign, **self.body(GridBody))
        return Response(reports.grid_state(self.actor, campaign, grid))


class Answers(CampaignEndpoint):
    def post(self, request: Request, campaign_id: int) -> Response:
        campaign, body = self.campaign, self.body(AnswersBody)
        grid = answering.answer(self.actor, campaign, body["answers"], body.get("grid"))
        return Response({"grid": grid.pk, "recorded": len(grid.answers)})


class Undo(CampaignEndpoint):
    def post(self, request: Request, campaign_id: int) -> Response:
        answering.undo(self.actor, campaign := self.campaign, self.body(UndoBody)["grid"])
        return Response(reports.grid_state(self.actor, campaign, answering.next_grid(self.actor, campaign)))


class Flags(CampaignEndpoint):
    def get(self, request: Request, campaign_id: int) -> Response:
        return self.paged(reports.flags(self.actor, self.campaign), reports.flag_row)

    def post(self, request: Request, campaign_id: int) -> Response:
        answering.flag(self.actor, self.campaign, **self.body(FlagBody))
        return Response(status=204)


class Predictions(CampaignEndpoint):
    role = Role.CURATOR

    def post(self, request: Request, campaign_id: int) -> Response:
        campaign, body = self.campaign, self.body(PredictionsBody)
        return Response({"recorded": tables.predict(self.actor, campaign, body["model"], body["answers"])})


class Labels(CampaignEndpoint):
    role = Role.CURATOR

    def get(self, request: Request, campaign_id: int) -> Response:
        return self.paged(reports.Labels(self.actor, self.campaign, label=request.query_params.get("label", "")), dict)
