"""The queue, the history and the dashboard."""

from datetime import date, datetime

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import Keyed, OrNull, Paged, Shape
from taxonomy import decisions, queries
from taxonomy.api.categories import BACKING, DECISION, images_field
from taxonomy.review import answering, dashboard, proposals, shapes

PROPOSAL = Shape(
    "Proposal",
    **dict.fromkeys(("key", "kind", "question"), str),
    category=BACKING,
    other=OrNull(BACKING),
    name=str | None,
    overlap=float | None,
)
MOVER = Shape("Mover", id=int, name=str, now=int, before=int)
DASHBOARD = Shape(
    "Dashboard",
    images={"confirmed": int, "predicted": int, "unfiled": int},
    categories=[{"date": date, "approved": int, "proposed": int}],
    interest={"rising": [MOVER], "falling": [MOVER]},
    agreement={"bands": [{"from": float, "categories": int}], "lowest": [{"id": int, "name": str, "agreement": float}]},
)
CONTRIBUTOR = Shape(
    "Contributor", id=int, name=str, searches=int, last=datetime | None, reliability=float | None, set_aside=bool
)


class AnswerBody(Strict):
    accept = serializers.BooleanField()
    name = serializers.CharField(required=False)
    images = images_field(required=False)
    wrong = images_field(required=False)


class HistoryQuery(Strict):
    category = id_field(default=None)


class SetAsideBody(Strict):
    set_aside = serializers.BooleanField()


class Queue(Endpoint):
    @call(Role.CURATOR, Paged(PROPOSAL))
    def get(self, request: Request) -> Response:
        """The proposals that wait for a curator, most valuable first."""
        return self.paged(proposals.queue(self.actor), shapes.proposal)


class OneProposal(Endpoint):
    @call(Role.CURATOR, PROPOSAL.fields | {"pictures": Keyed([int])})
    def get(self, request: Request, key: str) -> Response:
        """A proposal, with the images that are its evidence."""
        return Response(shapes.proposal(proposals.find(self.actor, key), scope_for(self.actor)))

    @call(Role.CURATOR, DECISION, body=AnswerBody)
    def post(self, request: Request, key: str) -> Response:
        """Accept or refuse a proposal. A refusal is remembered."""
        return Response(decisions.described(answering.answer(self.actor, key, **self.body())))


class History(Endpoint):
    @call(Role.CURATOR, Paged(DECISION), query=HistoryQuery)
    def get(self, request: Request) -> Response:
        """The decisions, newest first."""
        about = queries.category(self.actor, category) if (category := self.query()["category"]) else None
        return self.paged(decisions.history(self.actor, about), decisions.described)


class Undo(Endpoint):
    @call(Role.CURATOR, DECISION)
    def post(self, request: Request, decision_id: int) -> Response:
        """Undo a decision, unless a later one builds on it."""
        return Response(decisions.described(decisions.undo(self.actor, decision_id)))


class Dashboard(Endpoint):
    @call(Role.CURATOR, DASHBOARD)
    def get(self, request: Request) -> Response:
        """Filed and unfiled images, categories over time, interest and agreement."""
        return Response(dashboard.figures(self.actor))


class Contributors(Endpoint):
    @call(Role.CURATOR, Paged(CONTRIBUTOR))
    def get(self, request: Request) -> Response:
        """Who has taught the library, and how reliably."""
        return self.paged(dashboard.contributors(self.actor), dict)


class Contributor(Endpoint):
    @call(Role.CURATOR, DECISION, body=SetAsideBody)
    def patch(self, request: Request, user_id: int) -> Response:
        """Set a person's marks aside, or restore them."""
        decision = decisions.set_aside(self.actor, user_id, self.body()["set_aside"])
        return Response(decisions.described(decision))
