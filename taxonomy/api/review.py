"""The queue, the history and the dashboard."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict
from cbvir.library.scope import scope_for
from cbvir.pages import number_from
from taxonomy import decisions, queries
from taxonomy.api.categories import images_field
from taxonomy.review import answering, dashboard, proposals, shapes


class AnswerBody(Strict):
    accept = serializers.BooleanField()
    name = serializers.CharField(required=False)
    images = images_field(required=False)
    wrong = images_field(required=False)


class SetAsideBody(Strict):
    set_aside = serializers.BooleanField()


class ForCurators(Endpoint):
    role = Role.CURATOR


class Queue(ForCurators):
    def get(self, request: Request) -> Response:
        return self.paged(proposals.queue(self.actor), shapes.proposal)


class OneProposal(ForCurators):
    def get(self, request: Request, key: str) -> Response:
        return Response(shapes.proposal(proposals.find(self.actor, key), scope_for(self.actor)))

    def post(self, request: Request, key: str) -> Response:
        return Response(decisions.described(answering.answer(self.actor, key, **self.body(AnswerBody))))


class History(ForCurators):
    def get(self, request: Request) -> Response:
        about = (
            queries.category(self.actor, number_from(request.GET, "category")) if "category" in request.GET else None
        )
        return self.paged(decisions.history(self.actor, about), decisions.described)


class Undo(ForCurators):
    def post(self, request: Request, decision_id: int) -> Response:
        return Response(decisions.described(decisions.undo(self.actor, decision_id)))


class Dashboard(ForCurators):
    def get(self, request: Request) -> Response:
        return Response(dashboard.figures(self.actor))


class Contributors(ForCurators):
    def get(self, request: Request) -> Response:
        return self.paged(dashboard.contributors(self.actor), dict)


class Contributor(ForCurators):
    def patch(self, request: Request, user_id: int) -> Response:
        decision = decisions.set_aside(self.actor, user_id, self.body(SetAsideBody)["set_aside"])
        return Response(decisions.described(decision))
