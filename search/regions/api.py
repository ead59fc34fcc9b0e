from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts import access
from cbvir.accounts.models import Collection, Role
from cbvir.api import Endpoint, Strict
from search.regions import building


class SwitchBody(Strict):
    on = serializers.BooleanField()


class Indexes(Endpoint):
    role = Role.ADMIN

    def get(self, request: Request) -> Response:
        return self.paged(building.states(self.actor), dict)


class OneIndex(Endpoint):
    role = Role.ADMIN

    def put(self, request: Request, collection: int) -> Response:
        building.turn(self.actor, access.numbered(Collection, collection), on=self.body(SwitchBody)["on"])
        return Response(status=204)
